local nest = require("loopwright.nest")

---Unrolls every loop in a statement, inside out.
---@param statement Handle
local function flatten(statement)
  for _, inner in ipairs(statement:body()) do flatten(inner) end
  if statement:kind() == "loop" then statement:unroll() end
end

---Vectorizes a copy to or from registers, which can be named only by constants.
---@param copy Handle
---@param surely integer how many columns it has before its last vector
local function vectorize_copy(copy, surely)
  local columns = nest.innermost(copy)[1]
  local around = columns:parent()
  local before = {}
  for _, sibling in ipairs(around:body()) do before[sibling] = sibling ~= columns end
  -- A last vector that may be full is masked all the same, which saves a test for each register.
  local count = columns:extent()
  if surely > 0 and type(count) == "string" and columns:proves(count .. " > " .. surely) then
    local _, last = columns:cut(tostring(surely))
    nest.start_at_zero(last)
    last:vectorize()
  end
  columns:vectorize()
  for _, made in ipairs(around:body()) do
    if not before[made] then flatten(made) end
  end
  if copy ~= columns then flatten(copy) end
end

---Turns `columns { depth... { rows { update } } }` into one micro-kernel.
---@param k Kernel
---@param columns Handle more than `vectors - 1` vectors long, and at most `vectors`
---@param vectors integer
---@param accumulator string
---@param vector Vector
---@return Handle depth the innermost loop that is left
local function micro_kernel(k, columns, vectors, accumulator, vector)
  local loops = nest.loops(columns)
  table.insert(loops, table.remove(loops, 1))
  k:reorder(table.unpack(loops))
  local rows, surely = loops[#loops - 1], (vectors - 1) * vector.lanes

  local in_registers = { name = "acc", memory = vector.memory }
  local _, copy_in, copy_out = k:stage(loops[1], accumulator, in_registers)
  if copy_in then vectorize_copy(copy_in, surely) end
  local staged = { acc = true }
  for _, read in ipairs(columns:reads()) do
    -- What all rows share is loaded once.
    if not staged[read.buffer] and nest.varies(read, columns) and not nest.varies(read, rows) then
      staged[read.buffer] = true
      in_registers.name = read.buffer:lower():match("^_*%w*") .. "_row"
      local _, load_row = k:stage(rows, read.buffer, in_registers)
      vectorize_copy(load_row, surely)
    end
  end
  k:try(k.pad, k, columns, vectors * vector.lanes)
  k:vectorize(columns)
  flatten(rows)
  vectorize_copy(copy_out, surely)
  return loops[#loops - 2]
end

---Covers one strip of rows with tiles.
---@param k Kernel
---@param rows Handle the loop over the strip's rows, around the loop over columns
---@param tile Tile
---@param accumulator string
---@param vector Vector
local function tile_strip(k, rows, tile, accumulator, vector)
  local order = nest.loops(rows)
  table.insert(order, table.remove(order, 1))
  k:reorder(table.unpack(order))
  local options = { tail = "cut", outer = order[1]:name() .. "_tile" }
  local _, whole, edge = k:split(order[1], tile.vectors * vector.lanes, options)
  if whole then
    local depth = micro_kernel(k, whole, tile.vectors, accumulator, vector)
    if tile.unroll then k:unroll(depth, { hint = tile.unroll }) end
  end
  -- The spare columns get the narrowest tile that holds them, with its last vector masked.
  for vectors = tile.vectors, 1, -1 do
    if not edge then break end
    local needs_all = ("%s > %d"):format(edge:extent(), (vectors - 1) * vector.lanes)
    local fitting
    fitting, edge = k:specialize(edge, needs_all)
    if fitting then micro_kernel(k, fitting, vectors, accumulator, vector) end
  end
end

---@class Tile
---@field rows integer
---@field vectors integer across a row
---@field unroll integer? how many times the compiler should unroll the depth

---Keeps a tile of the array that a nest accumulates into in registers, while the inner loops run.
---The nest is `rows { columns { depth... { update } } }`, and columns are contiguous.
---@param k Kernel
---@param loop Name the loop over rows
---@param tiles Tile[] each takes the rows that the one before leaves
---@return Handle[] strips for each tile that can run, the loop over its strips of rows
---@return Handle? rest the plain loop over the rows that the last tile leaves
return function(k, loop, tiles)
  if type(tiles) ~= "table" or type(tiles[1]) ~= "table" then
    error('register_tile needs a list of tiles: k:register_tile("i", {{rows = 4, vectors = 2}})')
  end
  local rest = k:loop(loop)
  local goal = ("tile '%s' in registers"):format(rest:name())
  local loops, written = nest.loops(rest), rest:writes()[1]
  if #loops < 3 or not written then
    rest:refuse(goal, "it must hold a loop over columns, and that a loop that accumulates")
  end
  local vector = target.vectors[written.type]
  if not vector then
    rest:refuse(goal, ("%s has no vectors of %s"):format(target.name, written.type))
  end
  for n = 3, #loops do nest.skip_if_empty(rest, loops[n]) end

  local name, strips = rest:name(), {}
  for _, tile in ipairs(tiles) do
    if math.type(tile.rows) ~= "integer" or math.type(tile.vectors) ~= "integer" then
      error("a tile needs whole numbers of 'rows' and 'vectors'")
    end
    local strip, rows
    local options = { tail = "cut", outer = name .. tile.rows, inner = "r" }
    strip, rows, rest = k:split(rest, tile.rows, options)
    if strip then
      strips[#strips + 1] = strip
      tile_strip(k, rows, tile, written.buffer, vector)
    end
    if not rest then break end
  end
  return strips, rest
end
