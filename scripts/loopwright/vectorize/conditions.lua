-- Turns the conditions in a loop's body into masks. What is left are blends of locals, masked reads
-- (`t = mask ? a[i] : 0`) and masked stores (`if (mask) a[i] = t`). An `if` on which all lanes
-- agree stays.

local LAZY = { ["?"] = true, ["&&"] = true, ["||"] = true }

---@param expression Expression
---@return boolean
local function is_float(expression) return expression.type:find("^b?f") ~= nil end

---@class Straightener
---@field k Kernel
---@field body Body
local Straightener = {}
Straightener.__index = Straightener

---Whether all lanes may evaluate it, with no instruction but a broadcast.
---@param expression Expression
---@return boolean
function Straightener:is_settled(expression)
  if expression.buffer then return expression.memory ~= nil or self.body.own[expression.buffer] end
  return not expression.op
end

---The next part to compute ahead of its statement: conditions come before what they guard.
---@param expression Expression
---@param is_guarded boolean
---@return Expression?
function Straightener:next_part(expression, is_guarded)
  if self:is_settled(expression) or expression.type == "index" then return nil end
  if expression.buffer then return is_guarded and expression or nil end
  if not is_guarded and not self.body:varies(expression) then return nil end
  for n, part in ipairs(expression.parts) do
    local is_lazy = LAZY[expression.op]
    local found = self:next_part(part, is_guarded or (is_lazy and n > 1))
    if found then return found end
    if is_lazy and not self:is_settled(part) then return part end
    -- C leaves this undefined on some values, so it stays under its mask as a read does.
    if is_guarded and expression.op == "cast" and is_float(part) and not is_float(expression) then
      return self:is_settled(part) and expression or part
    end
  end
end

---@param statement Handle
---@param part Expression
function Straightener:bind(statement, part)
  local name = part.type == "bool" and "mask" or part.buffer and part.buffer:lower() .. "_v" or "v"
  local _, definition = self.k:bind(statement, part.text, { name = name, fill = 0 })
  self.body.own[name] = true
  local _, value = definition:sides()
  local is_masked = value.op == "?" and value.parts[2].text == part.text
  if not is_masked then return self:straighten(definition, false) end
  if not self:is_settled(value.parts[1]) then self:bind(definition, value.parts[1]) end
end

---@param assignment Handle
---@param is_guarded boolean whether it is all that an `if` holds
function Straightener:straighten(assignment, is_guarded)
  local statement = is_guarded and assignment:parent() or assignment
  if is_guarded and not self:is_settled(statement:condition()) then
    self:bind(statement, statement:condition())
  end
  repeat
    local _, value = assignment:sides()
    local part = self:next_part(value, is_guarded)
    if not part and is_guarded and not self:is_settled(value) then part = value end
    if part then self:bind(statement, part) end
  until not part
end

---Whether lanes may disagree on an `if`, or on one around it.
---@param body Body
---@param statement Handle
---@return boolean
local function diverges(body, statement)
  if statement == body.loop then return false end
  return statement:kind() == "if" and body:varies(statement:condition())
    or diverges(body, statement:parent())
end

---@param k Kernel
---@param body Body
---@param goal string for refusals
return function(k, body, goal)
  for _, branch in ipairs(body:statements("if")) do
    for _, statement in ipairs(diverges(body, branch) and k:if_to_select(branch) or {}) do
      if statement:kind() == "declaration" then
        body.own[statement:name()] = true
      elseif statement:kind() == "if" and statement:body()[1]:kind() ~= "assignment" then
        statement:refuse(goal, "lanes could disagree on whether this loop runs")
      end
    end
  end
  local straightener = setmetatable({ k = k, body = body }, Straightener)
  for _, assignment in ipairs(body:statements("assignment")) do
    straightener:straighten(assignment, diverges(body, assignment:parent()))
  end
end
