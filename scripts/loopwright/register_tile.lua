local nest = require("loopwright.nest")

---Stages `buffer` around `loop` in registers, and vectorizes the copy in.
---@param k Kernel
---@param loop Handle
---@param buffer string
---@param name string
---@param vector Vector
---@return Handle? copy_in
---@return Handle? copy_out still to be vectorized
local function load_registers(k, loop, buffer, name, vector)
  local _, copy_in, copy_out = k:stage(loop, buffer, { name = name, memory = vector.memory })
  if copy_in then k:vectorize(nest.innermost(copy_in)[1]) end
  return copy_in, copy_out
end

---Turns `columns { depth... { rows { update } } }` into one micro-kernel.
---@param k Kernel
---@param columns Handle at most a few vectors long
---@param accumulator string
---@param vector Vector
local function micro_kernel(k, columns, accumulator, vector)
  local loops = nest.loops(columns)
  table.insert(loops, table.remove(loops, 1))
  k:reorder(table.unpack(loops))
  local depth, rows = loops[1], loops[#loops - 1]

  local copy_in, copy_out = load_registers(k, depth, accumulator, "acc", vector)
  local staged = { [accumulator] = true, acc = true }
  for _, read in ipairs(columns:reads()) do
    -- What all rows share is loaded once.
    if not staged[read.buffer] and nest.varies(read, columns) and not nest.varies(read, rows) then
      staged[read.buffer] = true
      load_registers(k, rows, read.buffer, read.buffer:lower():match("^_*%w*") .. "_row", vector)
    end
  end
  k:vectorize(columns)
  k:vectorize(nest.innermost(copy_out)[1])

  for _, loop in pairs({ copy_in, rows, copy_out }) do
    if loop:exists() and loop:kind() == "loop" then k:unroll(loop) end
  end
end

---Keeps a tile of the array that a nest accumulates into in registers, while the inner loops run.
---The nest is `rows { columns { depth... { update } } }`, and columns are contiguous.
---@param k Kernel
---@param loop Name the loop over rows
---@param heights integer[] rows in a tile; each takes what the one before leaves, then 1 does
---@param vectors integer vectors across a tile; what is left goes one masked vector at a time
---@return Handle[] strips for each height, the loop over its tiles' rows
return function(k, loop, heights, vectors)
  if type(heights) ~= "table" or math.type(vectors) ~= "integer" then
    error('register_tile needs heights and a width in vectors: k:register_tile("i", {6, 2}, 2)')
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

  local row, column = loops[1]:name(), loops[2]:name()
  local strips = {}
  for _, height in ipairs(table.move({ 1 }, 1, 1, #heights + 1, { table.unpack(heights) })) do
    local strip, rows
    strip, rows, rest = k:split(rest, height, { tail = "cut", outer = row .. height, inner = "r" })
    if strip then
      strips[#strips + 1] = strip
      local order = nest.loops(rows)
      table.insert(order, table.remove(order, 1))
      k:reorder(table.unpack(order))
      local names = { tail = "cut", outer = column .. "_tile" }
      local _, wide, narrow = k:split(order[1], vectors * vector.lanes, names)
      if wide then micro_kernel(k, wide, written.buffer, vector) end
      if narrow then
        local _, masked = k:split(narrow, vector.lanes, { outer = column .. "_edge" })
        micro_kernel(k, masked, written.buffer, vector)
      end
    end
    if not rest then break end
  end
  return strips
end
