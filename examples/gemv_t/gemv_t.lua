local k = kernel("gemv_t")
k:allow("contract")
k:blas2("i")
