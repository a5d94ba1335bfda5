-- Turns loops of at most one vector into instructions, which it knows only by what they do.

local Body = require("loopwright.vectorize.body")
local cheaper = require("loopwright.vectorize.cheaper")
local interleaving = require("loopwright.vectorize.interleaving")
local nest = require("loopwright.nest")

---@class Selector
---@field k Kernel
---@field goal string for refusals
---@field lanes integer
---@field memories table<string, string> for each type, where a row of that many lanes lives
---@field accumulators table<string, boolean> the names of partial results in registers
---@field interleaves boolean? whether two stores have become one instruction, which has no mask
local Selector = {}
Selector.__index = Selector

---@param expression Expression
---@return boolean
local function is_masked_read(expression)
  local arm = expression.op == "?" and expression.parts[2]
  return arm and arm.buffer ~= nil and not arm.memory
end

---The element of ordinary memory that each lane reads to find its `element`, if there is one.
---@param element Expression
---@param lanes Handle
---@return Expression?
local function loaded_subscript(element, lanes)
  return Body.find(element, function(part)
    return part ~= element and part.buffer and not part.memory and nest.varies(part, lanes)
  end)
end

---@param statement Handle
---@param text string
function Selector:lacks(statement, text)
  statement:refuse(self.goal, ("%s has no instruction for '%s'"):format(target.name, text))
end

---Gives each lane its own copy of a local, in registers.
---@param declaration Handle
function Selector:spread(declaration)
  local memory = self.memories[declaration:text():match("^%w+")]
  if not memory then
    declaration:refuse(self.goal, ("%s has no row of %d of these"):format(target.name, self.lanes))
  end
  local inner = {}
  for dimension = 1, #declaration:extents() do inner[dimension] = "d" .. dimension end
  self.k:expand(declaration)
  if #inner > 0 then
    local others = table.concat(inner, ", ")
    self.k:layout(declaration, ("lane, %s -> %s, lane"):format(others, others))
  end
  self.k:set_memory(declaration, memory)
end

---Computes part of a statement in a statement of its own.
---@param statement Handle
---@param part Expression
---@param lanes Handle the loop around it
function Selector:extract(statement, part, lanes)
  local name = part.buffer and part.buffer:lower() .. "_v" or "v"
  local declaration, definition = self.k:bind(statement, part.text, { name = name })
  self:spread(declaration)
  self:decompose(definition, lanes)
end

---The operand that must go into a register next. Constants come last, since binding one would
---take it from the shifts and divisions inside the others too.
---@param operands Expression[]
---@param lanes Handle
---@return Expression?
local function pending(operands, lanes)
  local invariant
  for _, operand in ipairs(operands) do
    if not operand.memory then
      if nest.varies(operand, lanes) then return operand end
      invariant = invariant or operand
    end
  end
  return invariant
end

---Breaks a statement into ones that each are a load, a store, a broadcast or one operation.
---@param statement Handle
---@param lanes Handle the loop around it
function Selector:decompose(statement, lanes)
  local assignment = statement:kind() == "if" and statement:body()[1] or statement
  if assignment:kind() ~= "assignment" then
    statement:refuse(self.goal, "only assignments, conditions and loops can be vectorized")
  end
  local destination, value = assignment:sides()
  if not nest.varies(destination, lanes) then
    statement:refuse(self.goal, "every lane would write the same element")
  end
  local keeps_idle_lanes = self.accumulators[destination.buffer] and lanes:extent() ~= self.lanes
  if not destination.memory or keeps_idle_lanes then
    if not value.memory then self:extract(statement, value, lanes) end
    return
  end
  if value.buffer or not nest.varies(value, lanes) then return end
  if is_masked_read(value) then
    if not value.parts[1].memory then self:extract(statement, value.parts[1], lanes) end
    return
  end
  cheaper(self.k, assignment, lanes, self.lanes)
  repeat
    local operands = assignment:operands(self.lanes)
    if not operands and Body.reads_memory(value) then self:lacks(statement, value.text) end
    local operand = pending(operands or {}, lanes)
    if operand then self:extract(statement, operand, lanes) end
  until not operand
end

---Lets the idle lanes of a short loop run along where that is unobservable, and else masks them.
---@param loop Handle
---@param destination Expression
---@param value Expression
function Selector:pad(loop, destination, value)
  local k = self.k
  if k:try(k.pad, k, loop, self.lanes) or not destination.memory then return end
  if value.memory then
    k:pad(loop, self.lanes, { keep = destination.buffer })
  elseif nest.varies(value, loop) then
    k:pad(loop, self.lanes, { fill = 0 })
  else
    k:hoist(select(2, k:bind(loop:body()[1], value.text, { name = "common" })))
    k:pad(loop, self.lanes)
  end
end

---Replaces a loop around one such statement with an instruction.
---@param loop Handle
---@return Handle instruction
function Selector:replace(loop)
  local statement = loop:body()[1]
  local text = statement:text()
  if loop:extent() ~= self.lanes and statement:kind() == "assignment" then
    self:pad(loop, statement:sides())
  end
  local name = loop:instructions()[1]
  if not name then self:lacks(loop, (text:gsub("%s+", " "))) end
  return self.k:replace(loop, name)
end

---Fetches a row that no instruction can, one lane at a time, through ordinary memory.
---@param loop Handle around one assignment
function Selector:assemble(loop)
  local k, assignment = self.k, loop:body()[1]
  local function through_memory(part)
    local name = (part.buffer or "v"):lower() .. "_lanes"
    local declaration, definition = k:bind(assignment, part.text, { name = name })
    k:expand(declaration)
    return (k:fission(definition))
  end
  repeat
    local _, value = assignment:sides()
    local register = Body.find(value, function(part) return part.memory ~= nil end)
    if register then self:replace(through_memory(register)) end
  until not register
  through_memory(select(2, assignment:sides()))
  self:replace(assignment:parent())
end

---Loads the offsets of a scatter into a register.
---@param loop Handle around one store
---@param offsets Expression
function Selector:stage_offsets(loop, offsets)
  local memory = self.memories[offsets.type]
  if not memory then self:lacks(loop, loop:body()[1]:text()) end
  local options = { name = nest.stem(offsets) .. "_v", memory = memory }
  local _, copy = self.k:stage(loop, offsets.buffer, options)
  self:one_vector(nest.innermost(copy)[1])
end

---A row of twice as many lanes, if some instruction makes one.
---@param k Kernel
---@param type string
---@param lanes integer
---@return { lanes: integer, memory: string }?
local function pair_of(k, type, lanes)
  for _, formula in ipairs(k:formulas(type)) do
    if formula.result.lanes == 2 * lanes then return formula.result end
  end
end

---Reads a table that fits a register, or a pair of them, by permuting it.
---@param loop Handle around one read, whose loaded subscript is in a register and clamped
---@param element Expression
---@return Handle instruction
function Selector:pick(loop, element)
  local k, options = self.k, { name = nest.stem(element) .. "_table" }
  local declaration, copy = k:stage(loop, element.buffer, options)
  local extents = declaration:extents()
  if #extents > 1 or math.type(extents[1]) ~= "integer" then self:lacks(loop, element.text) end
  local holder, memory = self, self.memories[element.type]
  if extents[1] > self.lanes then
    local pair = pair_of(k, element.type, self.lanes)
    if not pair or extents[1] > pair.lanes then self:lacks(loop, element.text) end
    holder, memory = Selector.at(k, pair.lanes, self.goal), pair.memory
  end
  k:set_memory(declaration, memory)
  holder:replace(copy)
  if loop:extent() ~= self.lanes then k:pad(loop, self.lanes, { fill = 0 }) end
  return k:replace(loop, loop:instructions()[1] or self:lacks(loop, element.text))
end

---@param loop Handle around one statement that `decompose` left
---@param instructions Handle[] is added to
function Selector:select(loop, instructions)
  local k, statement = self.k, loop:body()[1]
  local function replace(simple) instructions[#instructions + 1] = self:replace(simple) end
  if statement:kind() ~= "assignment" then return replace(loop) end
  local destination, value = statement:sides()
  local places = loaded_subscript(destination, loop)
  if places then self:stage_offsets(loop, places) end
  local is_read = (value.buffer and not value.memory) or is_masked_read(value)
  if not nest.varies(value, loop) or (Body.reads_memory(value) and not is_read) then
    return replace(loop)
  end
  local is_clamped = value.buffer and value.parts and Body.find(value, function(part)
    return part.op == "min" and part.type == "index" and Body.reads_memory(part)
  end)
  local offsets = value.buffer and loaded_subscript(value, loop)
  local function is_picked(read) return is_clamped and k:try(self.pick, self, read, value) end
  if (not offsets and is_picked(loop)) or k:try(replace, loop) then return end

  local is_gathered = offsets and k:try(function()
    self:extract(statement, offsets, loop)
    local pieces = nest.sink(k, loop, error)
    for n, simple in ipairs(pieces) do
      if n < #pieces or not is_picked(simple) then self:replace(simple) end
    end
  end)
  if not is_gathered then self:assemble(loop) end
end

---Vectorizes a loop that runs at least once, and at most once for each lane.
---@param loop Handle
---@return Handle[] instructions
function Selector:one_vector(loop)
  local function spread(declaration) self:spread(declaration) end
  local instructions = {}
  local firsts = loop:extent() == self.lanes and interleaving.prepare(self.k, loop) or {}
  local pieces, merged = nest.sink(self.k, loop, spread), nil
  for n, piece in ipairs(pieces) do
    local statement = piece ~= merged and piece:body()[1]
    local store = firsts[statement] and interleaving.replace(self.k, piece, pieces[n + 1])
    if store then
      instructions[#instructions + 1], merged, self.interleaves = store, pieces[n + 1], true
    elseif statement and statement:kind() == "if"
      and not nest.varies(statement:condition(), piece) then
      for _, version in pairs({ self.k:unswitch(statement) }) do self:one_vector(version) end
    elseif statement then
      self:decompose(statement, piece)
      for _, simple in ipairs(nest.sink(self.k, piece, spread)) do
        self:select(simple, instructions)
      end
    end
  end
  return instructions
end

---Keeps what `partial` made in a register, and merges its lanes with one instruction if the target
---has that, or else through memory.
---@param partials Handle
---@param start Handle
---@param merge Handle
---@param total Expression
function Selector:hold_partials(partials, start, merge, total)
  local k, copy = self.k, nil
  local memory, options = self.memories[total.type], { name = nest.stem(total) .. "_lanes" }
  local is_merged = k:try(function()
    k:set_memory(partials, memory)
    k:reduce_lanes(merge, options)
  end)
  if not is_merged then
    copy = select(2, k:stage(merge, partials, options))
    k:set_memory(partials, memory)
  end
  self:one_vector(start)
  if copy then self:one_vector(copy) end
end

---@param k Kernel
---@param lanes integer
---@param goal string
---@return Selector
function Selector.at(k, lanes, goal)
  local memories = {}
  for _, row in ipairs(target.rows) do
    if row.lanes == lanes then memories[row.type] = memories[row.type] or row.memory end
  end
  local selector = { k = k, goal = goal, lanes = lanes, memories = memories, accumulators = {} }
  return setmetatable(selector, Selector)
end

---Takes the most lanes at which the target has a row for each type that the body needs.
---@param k Kernel
---@param body Body
---@param goal string
---@param whole table<Handle, true>? as for `Body:types`
---@param most integer? lanes
---@return Selector
function Selector.of(k, body, goal, whole, most)
  local names, best = {}, nil
  for name in pairs(body:types(whole or {})) do names[#names + 1] = name end
  for _, row in ipairs(target.rows) do
    local fits = row.type == names[1] and row.lanes <= (most or row.lanes)
    if fits and (not best or row.lanes > best.lanes) then
      local selector, has_all = Selector.at(k, row.lanes, goal), true
      for _, name in ipairs(names) do has_all = has_all and selector.memories[name] ~= nil end
      if has_all then best = selector end
    end
  end
  if not best then
    local wanted = table.concat(names, " with ")
    body.loop:refuse(goal, ("%s has no vectors of %s"):format(target.name, wanted))
  end
  return best
end

return Selector
