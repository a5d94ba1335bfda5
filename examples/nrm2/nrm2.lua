local k = kernel("nrm2")
k:allow("contract", "reassociate")
k:blas1("i")
