-- What the body of a loop computes, and which of it differs from lane to lane.

local nest = require("loopwright.nest")

---@class Body
---@field loop Handle
---@field own table<string, boolean> the names of the locals that each lane has a copy of
local Body = {}
Body.__index = Body

---@param loop Handle
---@return Body
function Body.of(loop)
  local self = setmetatable({ loop = loop, own = {} }, Body)
  for _, declaration in ipairs(self:statements("declaration")) do
    self.own[declaration:name()] = true
  end
  return self
end

---The statements of one kind, at any depth, each after those inside it.
---@param kind string
---@return Handle[]
function Body:statements(kind)
  local found = {}
  local function visit(statement)
    local its_kind = statement:kind()
    if its_kind == "loop" or its_kind == "if" then
      for _, inner in ipairs(statement:body()) do visit(inner) end
      for _, inner in ipairs(statement:otherwise()) do visit(inner) end
    end
    if its_kind == kind then found[#found + 1] = statement end
  end
  visit(self.loop)
  return found
end

---@param expression Expression
---@param test fun(part: Expression): boolean?
---@return Expression? part the first that passes, outermost first
function Body.find(expression, test)
  if test(expression) then return expression end
  for _, part in ipairs(expression.parts or {}) do
    local found = Body.find(part, test)
    if found then return found end
  end
end

---@param expression Expression
---@return boolean
function Body.reads_memory(expression)
  return Body.find(expression, function(part) return part.buffer ~= nil end) ~= nil
end

---@param expression Expression
---@return boolean
function Body:varies(expression)
  return nest.varies(expression, self.loop)
    or Body.find(expression, function(part) return self.own[part.buffer or ""] end) ~= nil
end

---The types that need registers.
---@param whole table<Handle, true> assignments that need only the type that they assign
---@return table<string, boolean>
function Body:types(whole)
  local types = {}
  local function visit(expression)
    if expression.type == "index" or not self:varies(expression) then return end
    types[expression.type] = true
    if expression.buffer or not Body.reads_memory(expression) then return end
    if expression.op == "?" then types.bool = true end
    for _, part in ipairs(expression.parts) do visit(part) end
  end
  for _, assignment in ipairs(self:statements("assignment")) do
    local destination, value = assignment:sides()
    types[destination.type] = true
    if not whole[assignment] then visit(value) end
  end
  for _, branch in ipairs(self:statements("if")) do
    visit(branch:condition())
  end
  return types
end

return Body
