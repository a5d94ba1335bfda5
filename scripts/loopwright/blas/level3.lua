local micro_kernel = require("loopwright.register_tile.micro_kernel")
local nest = require("loopwright.nest")

-- A block of the shared factor, which must stay in the second-level cache.
local BLOCK_BYTES_ACROSS, BLOCK_DEPTH = 1024, 768

---@class Product what the operator has learned of the nest
---@field factor string the buffer whose element all rows share
---@field is_transposed boolean whether that factor's last subscript follows the depth
---@field width integer of a register tile, in elements
---@field block integer[] its columns and depth
---@field tiles Tile[]

---Six rows fill three quarters of the registers. The lower tiles take the rows left over.
---@param vectors integer
---@param heights integer[]
---@return Tile[]
local function tiles_of(vectors, heights)
  local tiles = {}
  for n, rows in ipairs(heights) do
    tiles[n] = { rows = rows, vectors = vectors, unroll = rows > 1 and 4 or nil }
  end
  return tiles
end

---Packs a block of the shared factor that stays in the cache, and runs all rows past it.
---@param k Kernel
---@param rows Handle
---@param product Product
---@param block integer[] its columns and depth
---@return Handle columns the loop over blocks of columns
---@return Handle packing
---@return Handle strips the loop over strips of six rows
local function blocked(k, rows, product, block)
  local _, columns, depth = table.unpack(nest.loops(rows))
  local blocks, within = k:tile({ columns, depth }, block)
  k:reorder(blocks[1], blocks[2], rows, within[1], within[2])
  nest.start_at_zero(rows)
  local options = { transposed = product.is_transposed, along = within[1] }
  options.fill = product.is_transposed and 0 or nil
  local _, packing = k:pack(rows, product.factor, product.width, options)
  return blocks[1], assert(packing), k:register_tile(rows, product.tiles)[1]
end

---@param k Kernel
---@param rows Handle
---@param product Product
---@param chunk integer? for rows of unequal length, how many strips a thread takes at a time
local function share_blocks(k, rows, product, chunk)
  local _, packing, strips = blocked(k, rows, product, product.block)
  k:parallelize(packing)
  k:parallelize(strips, { chunk = chunk })
end

---@param k Kernel
---@param rows Handle
---@param product Product
local function rectangle(k, rows, product)
  local sizes = {}
  for n, loop in ipairs(nest.loops(rows)) do sizes[n] = "(" .. loop:extent() .. ")" end
  local m, n, depth = table.unpack(sizes)
  -- Packing does not pay when the factor is small and few rows reuse it.
  local is_small = ("%s <= 128 && %s * %s <= (%s <= 24 ? 65536 : 8192)"):format(m, n, depth, m)
  local small, flat, large = k:specialize(
    rows, product.is_transposed and "0 > 0" or is_small, ("%s <= 256 && %s > 192"):format(m, n))
  if small then k:register_tile(small, product.tiles) end
  -- With few rows, each thread packs columns of its own. With many, threads share a block.
  if flat then k:parallelize((blocked(k, flat, product, { 128, 256 }))) end
  if large then share_blocks(k, large, product) end
end

---Each row needs those above it. A panel of columns is solved by itself: a strip takes from the
---strips above as a product, and then its own rows in turn.
---@param k Kernel
---@param rows Handle
---@param product Product
local function solve(k, rows, product)
  local panels, columns = k:split(rows:body()[1], product.width, { outer = "panel" })
  k:reorder(panels, rows)
  local _, copy_in, copy_out = k:stage(rows, product.factor, { name = product.factor .. "_panel" })
  for _, copy in pairs({ copy_in, copy_out }) do k:vectorize(nest.innermost(copy)[1]) end

  local height = product.tiles[1].rows
  local strips, _, rest = k:split(rows, height, { tail = "cut" })
  if rest then k:vectorize(rest:body()[1]) end
  local depth = micro_kernel.depths(columns)[1]
  local above = k:cut(depth, ("%d * %s"):format(height, strips:name()))
  k:register_tile(k:separate(k:separate(above)), { product.tiles[1] })
  local body = strips:body()
  local before = true
  for _, part in ipairs(body) do
    if part:kind() == "loop" and (before or part == body[#body]) then
      k:vectorize(part:body()[1])
      before = false
    end
  end
  k:parallelize(panels)
end

---Schedules a nest `rows { columns { depth { update } } }` with packing, register tiles and
---threads: a matrix product, one that fills a triangle, or a triangular solve whose depth ends at
---the row. Every element is summed in the original order.
---@param k Kernel
---@param name Name the loop over rows
return function(k, name)
  local rows = k:loop(name)
  local columns = nest.loops(rows)[2]
  local depth = columns and micro_kernel.depths(columns)[1]
  local factor
  for _, read in ipairs(depth and depth:reads() or {}) do
    if nest.varies(read, columns) and not nest.varies(read, rows) then factor = read end
  end
  local vector = factor and target.vectors[factor.type]
  if not vector then
    local form = "it must hold loops over columns and depth, with a factor that all rows share"
    rows:refuse("schedule it as a product of matrices", form)
  end
  local vectors = math.max(vector.registers // 8, 1)
  local product = {
    factor = factor.buffer,
    is_transposed = nest.varies(factor.parts[#factor.parts], depth),
    width = vectors * vector.lanes,
    block = { BLOCK_BYTES_ACROSS * 8 // tonumber(factor.type:match("%d+")), BLOCK_DEPTH },
    tiles = tiles_of(vectors, { 6, 4, 2, 1 }),
  }
  if nest.end_follows(depth, rows:name()) then return solve(k, rows, product) end
  if not nest.end_follows(columns, rows:name()) then return rectangle(k, rows, product) end
  -- Rows that end in the same vector can share the tile on the diagonal.
  local height = math.min(vector.lanes, vector.registers // 4)
  vectors = math.min(vector.registers * 3 // 4 // height, 4)
  product.width, product.tiles = vectors * vector.lanes, tiles_of(vectors, { height, 1 })
  product.block[1] = math.max(product.block[1] // product.width, 1) * product.width
  share_blocks(k, rows, product, 4)
end
