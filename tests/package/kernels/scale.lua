local k = kernel("scale")
local outer, inner = k:split("i", require("sizes").block)
k:parallelize(outer)
if target.name ~= "scalar" then k:vectorize(inner) end
