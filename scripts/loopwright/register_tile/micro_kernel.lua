-- One tile: its rows and vectors unrolled, and its sums in registers.

local dot_products = require("loopwright.vectorize.dot_products")
local nest = require("loopwright.nest")

local micro_kernel = {}

---The first loop among the statements of `columns`, and those perfectly nested in it.
---@param columns Handle
---@return Handle[]
function micro_kernel.depths(columns)
  for _, statement in ipairs(columns:body()) do
    if statement:kind() == "loop" then return nest.loops(statement) end
  end
  return {}
end

---Unrolls every loop in a statement, inside out.
---@param statement Handle
local function flatten(statement)
  for _, inner in ipairs(statement:body()) do flatten(inner) end
  if statement:kind() == "loop" then statement:unroll() end
end

---Vectorizes what fills or empties registers, which can be named only by constants.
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

---The first element that a statement reads in each column alike for all rows.
---@param rows Handle
---@param columns Handle
---@param done table<string, boolean> buffers to pass over
---@return Expression?
local function shared_read(rows, columns, done)
  for _, read in ipairs(columns:reads()) do
    local is_shared = nest.varies(read, columns) and not nest.varies(read, rows)
    if is_shared and not read.memory and not done[read.buffer] then return read end
  end
end

---One step of the depth. What all rows share is loaded once.
---@param k Kernel
---@param rows Handle
---@param vectors integer
---@param vector Vector
local function multiply(k, rows, vectors, vector)
  local columns, staged = rows:body()[1], {}
  for read in function() return shared_read(rows, columns, staged) end do
    staged[read.buffer] = true
    if read.type == columns:writes()[1].type then
      local name = read.buffer:lower():match("^_*%w*") .. "_row"
      local _, load_row = k:stage(rows, read.buffer, { name = name, memory = vector.memory })
      vectorize_copy(load_row, (vectors - 1) * vector.lanes)
    else
      -- A narrower factor is widened once, wherever its elements lie.
      k:reorder(columns, rows)
      local row, widen = k:bind(rows:body()[1], read.text, { name = nest.stem(read) .. "_row" })
      k:hoist(widen)
      k:separate(rows)
      columns = assert(rows:parent())
      staged[row:name()] = true
      k:reorder(rows, columns)
    end
  end
  local width = vectors * vector.lanes
  if columns:extent() ~= width then k:try(k.pad, k, columns, width) end
  k:vectorize(columns)
  flatten(rows)
end

---Turns `rows { columns { before; depth... { update } after } }` into one micro-kernel.
---@param k Kernel
---@param rows Handle its columns are more than `vectors - 1` vectors long, and at most `vectors`
---@param vectors integer
---@param vector Vector
---@return Handle depth the innermost loop that is left
function micro_kernel.make(k, rows, vectors, vector)
  local columns = rows:body()[1]
  local depths, around, own = micro_kernel.depths(columns), {}, nil
  local sum, depth = depths[1]:writes()[1].buffer, depths[#depths]
  -- Rows of unequal length each get a mask of their own, and so statements that load and store.
  local is_ragged = nest.end_follows(columns, rows:name())
  if is_ragged and #columns:body() == 1 then
    sum = k:stage(depths[1], sum, { name = "acc" }):name()
  end
  for _, statement in ipairs(columns:body()) do
    if statement:kind() == "declaration" then
      own = statement:name() == sum and statement or own
    elseif statement ~= depths[1] then
      around[#around + 1] = statement
    end
  end
  columns = k:separate(depths[1])
  rows = k:separate(columns)
  local order = { table.unpack(depths) }
  table.move({ rows, columns }, 1, 2, #order + 1, order)
  k:reorder(table.unpack(order))

  local copies = {}
  if own then
    k:set_memory(own, vector.memory)
  else
    local options = { name = "acc", memory = vector.memory, only = depths[1]:writes()[1].text }
    copies = { select(2, k:stage(depths[1], sum, options)) }
  end
  for _, statement in ipairs(around) do
    local copy = statement:parent():parent()
    if copy ~= copies[#copies] then copies[#copies + 1] = copy end
  end
  local surely = (vectors - 1) * vector.lanes
  for _, copy in pairs(copies) do vectorize_copy(copy, surely) end

  if is_ragged then k:pad(columns, vectors * vector.lanes) end
  local spare = depth
  if columns:extent() == vectors * vector.lanes then
    spare = dot_products.across(k, depth, vector.lanes)
    if spare ~= depth then flatten(rows) end
  end
  if spare then multiply(k, spare:body()[1], vectors, vector) end
  return depth
end

return micro_kernel
