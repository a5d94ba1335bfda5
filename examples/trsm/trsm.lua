local k = kernel("trsm")
k:allow("contract")
k:blas3("i")
