local Body = require("loopwright.vectorize.body")
local Selector = require("loopwright.vectorize.selection")
local code = require("loopwright.lift.code")
local mask_conditions = require("loopwright.vectorize.conditions")
local nest = require("loopwright.nest")

---Turns a nest with constant trip counts into straight vector code.
---@param selector Selector
---@param statement Handle
local function flatten(selector, statement)
  if statement:kind() ~= "loop" then return end
  local k = selector.k
  if nest.innermost(statement)[1] == statement then
    mask_conditions(k, Body.of(statement), selector.goal)
    local vectors, lanes = k:split(statement, selector.lanes, { tail = "perfect" })
    selector:one_vector(lanes)
    statement = vectors
  else
    for _, inner in ipairs(statement:body()) do flatten(selector, inner) end
  end
  k:unroll(statement)
end

---The nests with constant trip counts that use a local, and whether nothing else does.
---@param block Handle[]
---@param name string
---@param nests Handle[] is added to
---@return boolean
local function gather(block, name, nests)
  local is_all = true
  for _, statement in ipairs(block) do
    local kind = nest.uses(statement, name) and statement:kind()
    if kind == "loop" and code.is_fixed(statement) then
      nests[#nests + 1] = statement
    elseif kind == "loop" or kind == "if" then
      is_all = gather(statement:body(), name, nests) and is_all
      is_all = gather(statement:otherwise(), name, nests) and is_all
    elseif kind then
      is_all = false
    end
  end
  return is_all
end

---@param selector Selector
---@param loop Handle
---@param tiles Handle[] the declarations of the accumulators
---@param is_copied boolean whether only the loop works in registers, on a copy
local function hold(selector, loop, tiles, is_copied)
  local k, nests = selector.k, {}
  for _, declaration in ipairs(tiles) do
    local tile = declaration
    local memory, name = selector.memories[tile:text():match("^%w+")], tile:name()
    if not memory then tile:refuse(selector.goal, target.name .. " has no such vectors") end
    if is_copied then
      name = name .. "_v"
      tile = k:stage(loop, tile, { name = name })
    end
    if not gather(tile:siblings(), name, nests) then
      tile:refuse(selector.goal, "some of its elements are used singly")
    end
    k:set_memory(tile, memory)
  end
  for _, each in ipairs(nests) do
    if each:exists() then flatten(selector, each) end
  end
end

---Keeps in registers the local arrays that a loop accumulates in, and vectorizes and unrolls the
---nests with constant trip counts that use them. It takes the widest vectors that divide the rows.
---@param k Kernel
---@param name Name
return function(k, name)
  local loop, tiles, seen = k:loop(name), {}, {}
  local goal = ("keep the results of '%s' in registers"):format(loop:name())
  for _, written in ipairs(loop:writes()) do
    local tile = written.parts and not seen[written.buffer]
      and code.declaration(loop, written.buffer)
    tiles[#tiles + 1], seen[written.buffer] = tile or nil, true
  end
  if not tiles[1] then loop:refuse(goal, "it writes no local array") end
  local extents, widths = tiles[1]:extents(), {}
  for _, row in ipairs(target.rows) do
    local length = extents[#extents]
    local fits = math.type(length) == "integer" and length % row.lanes == 0
    if fits and row.type == tiles[1]:text():match("^%w+") then widths[#widths + 1] = row.lanes end
  end
  if not widths[1] then
    tiles[1]:refuse(goal, "no vector of " .. target.name .. " divides its rows")
  end
  table.sort(widths, function(a, b) return a > b end)
  for n, lanes in ipairs(widths) do
    local selector = Selector.at(k, lanes, goal)
    if k:try(hold, selector, loop, tiles, false) then return end
    if n == #widths then return hold(selector, loop, tiles, true) end
    if k:try(hold, selector, loop, tiles, true) then return end
  end
end
