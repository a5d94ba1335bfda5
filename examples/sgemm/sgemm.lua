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

---Packs a square block of B that stays in the cache, and runs all rows of A past it.
---@param rows Handle
---@param size integer
---@return Handle columns the loop over blocks of columns
---@return Handle strips the loop over strips of six rows
---@return Handle packing
local function blocked(rows, size)
  local blocks, within = k:tile({ rows:find("j"), rows:find("k") }, { size, size })
  k:reorder(blocks[1], blocks[2], rows, within[1], within[2])
  local _, packing = k:pack(rows, "B", vectors * vector.lanes)
  return blocks[1], k:register_tile(rows, tiles)[1], packing
end

-- Packing does not pay when B is small and few rows reuse it.
local small, flat, large =
  k:specialize("i", "M <= 128 && N * K <= (M <= 24 ? 65536 : 16384)", "M <= 128 && N >= 512")
k:register_tile(small, tiles)

-- With few rows, each thread packs columns of its own. With many, threads share a block.
local columns = blocked(flat, 256)
k:parallelize(columns)
local _, strips, packing = blocked(large, 512)
k:parallelize(packing)
k:parallelize(strips)
