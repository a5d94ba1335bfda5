-- C += A * B for any sizes. Each element is still summed in the order of the plain loop.
local k = kernel("sgemm")
k:allow("contract")

-- Six rows of two vectors fill 12 of 16 registers. The lower tiles take the rows left over.
local tiles = {
  { rows = 6, vectors = 2, unroll = 4 },
  { rows = 4, vectors = 2, unroll = 4 },
  { rows = 2, vectors = 2, unroll = 4 },
  { rows = 1, vectors = 2 },
}

-- Packing B does not pay when it is small, or when few rows reuse it.
local small, large = k:specialize("i", "M <= 128 && N * K <= (M <= 24 ? 65536 : 16384)")
k:register_tile(small, tiles)

-- Otherwise, pack a block of B that stays in the cache, and run all rows of A past it.
local blocks, within = k:tile({ large:find("j"), large:find("k") }, { 512, 512 })
k:reorder(blocks[1], blocks[2], large, within[1], within[2])
k:pack(large, "B", tiles[1].vectors * target.vectors.f32.lanes)
local strips = k:register_tile(large, tiles)
k:parallelize(strips[1])
