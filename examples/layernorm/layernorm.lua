-- Three passes over a row, which stays in the cache. Four vectors of sums keep the adders busy.
local k = kernel("layernorm")
k:allow("contract", "reassociate")

for _, pass in ipairs(k:find_all("i")) do k:vectorize(pass, { vectors = 4 }) end
k:specialize("r", "rows > 1 && rows * n >= 32768"):parallelize()
