-- The copies of a product's factors from global to shared memory.

local nest = require("loopwright.nest")
local plan = require("loopwright.gpu.mma_plan")

local PIECE_BYTES = 16 -- the most that one thread moves at once
local MOST_UNROLLED = 16

local copies = {}

---@class Tile a block's part of a factor
---@field factor Factor
---@field route Route
---@field declaration Handle
---@field copy Handle the loop over its rows
---@field size integer[] its rows and columns, as the factor has them
---@field row_length string|integer of the factor
---@field aligned string? the condition under which the copy is asynchronous, if there is one
---@field is_plain boolean? whether it never is
---@field queue string?

---Copies what `loop` reads of a factor into a whole tile, with zeros beyond the factor's edges.
---@param k Kernel
---@param loop Handle
---@param tile Tile gets its `declaration` and `copy`
function copies.stage(k, loop, tile)
  local name = nest.stem(tile.factor) .. "_tile"
  local declaration, copy = k:stage(loop, tile.factor.buffer, { name = name })
  local loops = nest.loops(copy)
  if #loops ~= 2 or loops[2]:body()[1]:kind() ~= "assignment" then
    copy:refuse(("copy tiles of '%s'"):format(tile.factor.buffer), "they are not rectangles")
  end
  declaration:layout("_r, _c -> _r, _c", { shape = table.concat(tile.size, ", ") })
  loops[2]:pad(tile.size[2], { fill = 0 })
  k:reorder(loops[2], loops[1])
  loops[1]:pad(tile.size[1], { fill = 0 })
  k:reorder(loops[1], loops[2])
  tile.declaration, tile.copy = declaration, loops[1]
end

---Puts a ring of tiles in shared memory. A tile with longer rows than a swizzle has is cut into
---panels, each below the one before; without a swizzle, the rows are padded.
---@param tile Tile
function copies.place(tile)
  local bytes = plan.BYTES[tile.factor.type]
  local width, rows, map = plan.ROW_BYTES // bytes, tile.size[1], "_s, _r, _c"
  if tile.route.depth_last ~= tile.factor.depth_last then rows, map = tile.size[2], "_s, _c, _r" end
  local is_swizzled = target.teams.memories[tile.route.shared].swizzle ~= 0
  tile.declaration:layout(("%s -> _s, _c / %d * %d + _r, _c %% %d"):format(map, width, rows, width),
    { pad = { 0, 0, is_swizzled and 0 or PIECE_BYTES // bytes } })
  tile.declaration:set_memory(tile.route.shared)
end

---@param loop Handle of constant length
function copies.unroll(loop)
  local count = loop:extent()
  if count == 1 then loop:unroll() else loop:unroll({ hint = math.min(count, MOST_UNROLLED) }) end
end

---@param k Kernel
---@param loop Handle
---@return string? queue of the asynchronous instruction that replaced it, if one did
local function make_asynchronous(k, loop)
  for _, name in ipairs(loop:instructions()) do
    local queue = plan.queue_of(name)
    if queue and k:try(k.replace, k, loop, name) then return queue end
  end
  return nil
end

---Deals a panel's rows out to the threads, with neighbours side by side in a row.
---@param k Kernel
---@param loops Handle[] panels, rows, and the pieces of a row
---@param threads integer
local function deal(k, loops, threads)
  local panels, passes, pieces = table.unpack(loops)
  local together = math.max(threads // pieces:extent(), 1)
  while passes:extent() % together ~= 0 do together = together - 1 end
  local _, rows = k:split(passes, together, { tail = "perfect", outer = "pass" })
  local thread = k:collapse(rows, pieces, { name = "thread" })
  k:reorder(thread, panels, passes)
  copies.unroll(passes)
  copies.unroll(panels)
  k:distribute(thread, "lanes")
end

---@param k Kernel
---@param panels Handle
---@param piece integer
---@param threads integer
---@return string queue
local function copy_asynchronously(k, panels, piece, threads)
  local loops = nest.loops(panels)
  local queue = make_asynchronous(k, loops[2])
  if queue then
    copies.unroll(panels)
    return queue
  end
  queue = make_asynchronous(k, (select(2, k:split(loops[3], piece, { tail = "perfect" }))))
  if not queue then panels:refuse("copy asynchronously", "no instruction does") end
  deal(k, loops, threads)
  return queue
end

---Makes the copy asynchronous wherever the factor's rows are aligned, and plain elsewhere.
---@param k Kernel
---@param tile Tile gets its `queue`, and `aligned` or `is_plain`
---@param threads integer
function copies.distribute(k, tile, threads)
  local bytes = plan.BYTES[tile.factor.type]
  local rows = tile.copy
  local panels =
    k:split(rows:body()[1], plan.ROW_BYTES // bytes, { tail = "perfect", outer = "panel" })
  k:reorder(panels, rows)
  tile.copy = panels

  local stride, piece = tile.factor.stride, PIECE_BYTES // bytes
  local aligned = ("(%s) %% %d == 0"):format(stride, piece)
  if tostring(stride) ~= tostring(tile.row_length) then
    aligned = ("%s && %s >= %s"):format(aligned, stride, tile.row_length)
  end
  local is_done = tile.route.depth_last == tile.factor.depth_last and k:try(function()
    local fast, slow = panels:specialize(aligned)
    if not fast then slow:refuse("copy asynchronously", "the rows are never aligned") end
    tile.queue = copy_asynchronously(k, fast, piece, threads)
    if slow then
      tile.aligned = aligned
      deal(k, nest.loops(slow), threads)
    end
  end)
  if is_done then return end
  tile.is_plain = true
  deal(k, nest.loops(panels), threads)
end

return copies
