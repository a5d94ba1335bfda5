-- C += A * B for any sizes. Each element is still summed in the order of the plain loop.
local k = kernel("sgemm")
k:allow("contract")

-- Six rows fill three quarters of the registers. The lower tiles take the rows left over.
local vector = target.vectors.f32
local vectors = math.max(vector.registers // 8, 1)
local tiles = {
  { rows = 6, vectors = vectors, unroll = 4 },
  { rows = 4, vectors = vectors, unroll = 4 },
  { rows = 2, vectors = vectors, unroll = 4 },
  { rows = 1, vectors = vectors },
}

-- Packs a block of B that stays in the cache, and runs all rows of A past it.
local function blocked(rows, columns, depth)
  local blocks, within = k:tile({ rows:find("j"), rows:find("k") }, { columns, depth })
  k:reorder(blocks[1], blocks[2], rows, within[1], within[2])
  local _, packing = k:pack(rows, "B", vectors * vector.lanes)
  return { columns = blocks[1], packing = packing, strips = k:register_tile(rows, tiles)[1] }
end

-- Packing does not pay when B is small and few rows reuse it, or when it is one vector wide.
local small, narrow, flat, large = k:specialize("i",
  "M <= 128 && N * K <= (M <= 24 ? 65536 : 8192)", "N <= " .. vector.lanes, "M <= 256 && N > 192")
k:register_tile(small, tiles)
k:parallelize(k:register_tile(narrow, { { rows = 8, vectors = 1 }, { rows = 1, vectors = 1 } })[1])

-- With few rows, each thread packs columns of its own. With many, threads share a block.
k:parallelize(blocked(flat, 128, 256).columns)
local shared = blocked(large, 256, 768)
k:parallelize(shared.packing)
k:parallelize(shared.strips)
