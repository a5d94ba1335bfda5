local nest = require("loopwright.nest")

-- A loop of at most this many vectors is unrolled.
local MOST_UNROLLED = 4

---@class Vectorizer
---@field k Kernel
---@field vector Vector
---@field goal string for refusals
local Vectorizer = {}
Vectorizer.__index = Vectorizer

---Gives each lane its own copy of a local, in registers.
---@param declaration Handle
function Vectorizer:spread(declaration)
  local inner = {}
  for dimension = 1, #declaration:extents() do inner[dimension] = "d" .. dimension end
  self.k:expand(declaration)
  if #inner > 0 then
    local others = table.concat(inner, ", ")
    self.k:layout(declaration, ("lane, %s -> %s, lane"):format(others, others))
  end
  self.k:set_memory(declaration, self.vector.memory)
end

---Computes part of a statement's value in a statement of its own.
---@param statement Handle
---@param part Expression
function Vectorizer:extract(statement, part)
  local name = part.buffer and part.buffer:lower() .. "_v" or "v"
  local declaration, definition = self.k:bind(statement, part.text, { name = name })
  self:spread(declaration)
  self:decompose(definition)
end

---Breaks an assignment into ones that each are a load, a store, a broadcast or one operation.
---@param statement Handle
function Vectorizer:decompose(statement)
  if statement:kind() ~= "assignment" then
    statement:refuse(self.goal, "only assignments and loops can be vectorized")
  end
  local lanes = statement:parent()
  local destination, value = statement:sides()
  if not nest.varies(destination, lanes) then
    statement:refuse(self.goal, "every lane would write the same element")
  end
  if not destination.memory then
    if not value.memory then self:extract(statement, value) end
    return
  end
  if value.buffer or not nest.varies(value, lanes) then return end
  repeat
    local operands = statement:operands()
    if not operands then
      statement:refuse(self.goal, ("%s has no instruction for '%s'"):format(target.name, value.text))
    end
    local pending
    for _, operand in ipairs(operands) do pending = pending or (not operand.memory and operand) end
    if pending then self:extract(statement, pending) end
  until not pending
end

---Replaces a loop over the lanes of one such assignment with an instruction.
---@param loop Handle
---@return Handle instruction
function Vectorizer:select(loop)
  local k, count = self.k, self.vector.lanes
  if loop:extent() ~= count then
    -- Idle lanes run along where that is unobservable; otherwise the access is masked.
    local destination, value = loop:body()[1]:sides()
    local is_load = destination.memory and value.buffer and nest.varies(value, loop)
    if destination.memory and not is_load then
      k:pad(loop, count)
    elseif not k:try(k.pad, k, loop, count) and is_load then
      k:pad(loop, count, { fill = 0 })
    end
  end
  local name = loop:instructions()[1]
  if not name then
    local text = loop:body()[1]:text()
    loop:refuse(self.goal, ("%s has no instruction for '%s'"):format(target.name, text))
  end
  return k:replace(loop, name)
end

---Vectorizes a loop that runs at least once, and at most once for each lane.
---@param loop Handle
---@return Handle[] instructions
function Vectorizer:one_vector(loop)
  local function spread(declaration) self:spread(declaration) end
  local instructions = {}
  for _, piece in ipairs(nest.sink(self.k, loop, spread)) do
    self:decompose(piece:body()[1])
    for _, simple in ipairs(nest.sink(self.k, piece, spread)) do
      instructions[#instructions + 1] = self:select(simple)
    end
  end
  return instructions
end

---Unrolls a short loop over vectors, doing only once what is the same for all of them.
---@param loop Handle
---@param instructions Handle[]
function Vectorizer:unroll(loop, instructions)
  for _, instruction in ipairs(instructions) do
    local is_invariant = instruction:parent() == loop
    for _, read in ipairs(instruction:reads()) do
      is_invariant = is_invariant and not nest.varies(read, loop) and not read.memory
    end
    if is_invariant then self.k:try(self.k.hoist, self.k, instruction) end
  end
  self.k:unroll(loop)
end

---@param loop Handle
function Vectorizer:run(loop)
  local count, most = loop:extent()
  local lanes = self.vector.lanes
  local tail = loop
  if not most or most > lanes then
    local vectors, full
    vectors, full, tail = self.k:split(loop, lanes, { tail = "cut" })
    local instructions = full and self:one_vector(full)
    if math.type(count) == "integer" and count <= MOST_UNROLLED * lanes then
      self:unroll(vectors, instructions)
    end
  end
  if tail then
    nest.skip_if_empty(tail, tail)
    if tail:exists() then self:one_vector(tail) end
  end
end

---Runs a loop's iterations in the lanes of the target's vectors, with a masked tail. Loops inside
---it stay loops, over whole vectors. Refuses rather than leave anything scalar.
---@param k Kernel
---@param name Name
return function(k, name)
  local loop = k:loop(name)
  local goal = ("vectorize '%s'"):format(loop:name())
  local written = loop:writes()[1]
  if not written then loop:refuse(goal, "it does nothing") end
  local vector = target.vectors[written.type]
  if not vector then
    loop:refuse(goal, ("%s has no vectors of %s"):format(target.name, written.type))
  end
  setmetatable({ k = k, vector = vector, goal = goal }, Vectorizer):run(loop)
end
