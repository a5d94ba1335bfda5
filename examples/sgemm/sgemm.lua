local k = kernel("sgemm")
k:allow("contract")

local HEIGHTS, VECTORS = { 6, 2 }, 2
local width = VECTORS * target.vectors.f32.lanes

local small, large = k:specialize("i", "N <= 64 && K <= 128")
k:register_tile(small, HEIGHTS, VECTORS)

local outer, inner = k:tile({ large:find("j"), large:find("k") }, { 256, 512 })
k:reorder(outer[1], outer[2], large, inner[1], inner[2])
k:pack(large, "B", width)
local strips = k:register_tile(large, HEIGHTS, VECTORS)
k:parallelize(strips[1])
