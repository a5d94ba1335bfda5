local k = kernel("dot")
k:allow("contract", "reassociate")
k:blas1("i")
