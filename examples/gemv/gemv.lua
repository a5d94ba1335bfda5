local k = kernel("gemv")
k:allow("contract", "reassociate")
k:blas2("i")
