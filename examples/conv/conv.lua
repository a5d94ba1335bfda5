-- A tile of pixels by output channels starts as the bias, stays in registers over the whole window,
-- and is stored through the ReLU. Each element is still summed in the order of the plain loop.
local k = kernel("conv")
k:allow("contract")

local vector = target.vectors.f32
local vectors = math.max(vector.registers // 8, 1)
local width = vectors * vector.lanes

-- The weights of one tile's channels are packed once, and stay in the cache for the whole image.
local panels = k:split("co", width, { outer = "panel" })
local rows = k:loop("y")
k:reorder(panels, rows, "x")
local _, packing = k:pack(rows, "weights", width, { ahead = 12 })

-- Tiles run along each row, and down the columns that this leaves over.
local function tile(pixels) return { rows = pixels, vectors = vectors, unroll = 4 } end
local _, spare = k:register_tile("x", { tile(6) })
local down = k:separate(spare)
k:reorder(spare, down)
local strips = k:register_tile(down, { tile(6), tile(2), tile(1) })

-- With few pixels, each thread takes panels of its own. With many, threads share a panel.
local few_pixels, many = k:specialize(panels, ("CO > %d && H * W <= 8 * CO"):format(width))
k:parallelize(few_pixels)
for _, loop in ipairs({ packing, rows, strips[1] }) do k:parallelize(many:find_all(loop)[1]) end
