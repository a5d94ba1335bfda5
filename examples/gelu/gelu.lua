-- 1 + tanh(u) is 2 / (1 + exp(-2 u)), which is cheaper, and does not cancel where u is negative.
local k = kernel("gelu")
k:allow("contract", "reassociate", "approximate")

local result = k:find("y[_] = _")
k:rewrite(result, "_", "v / (1.0f + exp(-2.0f * (0.79788456f * (v + 0.044715f * v * v * v))))")
k:rewrite(result, "-2.0f * _", "v * (-1.59576912f - 0.0713548139f * (v * v))")

local large, small = k:specialize("i", "n >= 16384")
local blocks, block = k:split(large, 4096)
k:vectorize(block, { vectors = 2 })
k:parallelize(blocks)
k:vectorize(small, { vectors = 2 })
