-- Three passes over a row, which stays in the cache.
local k = kernel("layernorm")
k:allow("contract", "reassociate")

-- Four rows side by side keep the adders busy, and share the loads of the gain and the bias.
local bands, spare = k:unroll_and_jam("r", 4)
for _, statement in ipairs(bands:body()) do
  if statement:kind() == "declaration" then k:unroll_buffer(statement) end
end
for _, pass in ipairs(bands:find_all("i")) do k:vectorize(pass) end
for _, pass in ipairs(spare:find_all("i")) do k:vectorize(pass, { vectors = 4 }) end
k:specialize(bands, "rows > 4 && rows * n >= 32768"):parallelize()
