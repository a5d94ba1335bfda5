local k = kernel("dgemm")
k:allow("contract")
k:blas3("i")
