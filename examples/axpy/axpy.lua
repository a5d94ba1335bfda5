local k = kernel("axpy")
k:allow("contract")
k:blas1("i")
