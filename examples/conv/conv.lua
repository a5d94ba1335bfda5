-- A tile of pixels by output channels starts as the bias, stays in registers over the whole window,
-- and is stored through the ReLU. Each element is still summed in the order of the plain loop.
local k = kernel("conv")
k:allow("contract")

local vector = target.vectors.f32
local vectors = math.max(vector.registers // 8, 1)
local width = vectors * vector.lanes

-- The weights of one tile's channels are packed once, and stay in the cache for the whole image.
local panels = k:split("co", width, { outer = "panel" })
k:reorder(panels, "y", "x")
k:pack("y", "weights", width)
k:register_tile("x", {
  { rows = 6, vectors = vectors, unroll = 4 },
  { rows = 2, vectors = vectors, unroll = 4 },
  { rows = 1, vectors = vectors },
})
k:parallelize("y")
