local k = kernel("syrk")
k:allow("contract")
k:blas3("i")
