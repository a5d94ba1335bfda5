-- Exact, with ties and NaN too.
local k = kernel("iamax")
k:blas1("i")
