-- Proposes doing in 8 or 16 bits what C does in `int`, so that more lanes fit in a register.
-- `rewrite` proves from the values' ranges that nothing changes.

local Body = require("loopwright.vectorize.body")
local formulas = require("loopwright.vectorize.formulas")

local BITS = { i8 = 8, u8 = 8, i16 = 16, u16 = 16, i32 = 32, u32 = 32 }
local WRAPS = { ["+"] = true, ["-"] = true, ["*"] = true, ["&"] = true, ["|"] = true, ["^"] = true }
WRAPS["~"], WRAPS["<<"] = true, true
local NEEDS_VALUES = { ["/"] = true, [">>"] = true, min = true, max = true, abs = true }
local MOST_PARTS = 200

local narrow = {}

---The text of an expression with its operations done in `bits` bits.
---@param expression Expression
---@param wanted string the type of the text
---@param bits integer
---@param sign "i"|"u" how operations that depend on a sign see their operands
---@return string
local function spelled(expression, wanted, bits, sign)
  local op, parts, own_type = expression.op, expression.parts, expression.type
  local text = expression.text
  if op == "cast" then
    if BITS[own_type] >= bits then return spelled(parts[1], wanted, bits, sign) end
    text = ("%s(%s)"):format(own_type, spelled(parts[1], "u" .. bits, bits, sign))
  elseif op then
    own_type = (WRAPS[op] and "u" or sign) .. bits
    local a = spelled(parts[1], own_type, bits, sign)
    local is_shift = op == "<<" or op == ">>"
    local b = parts[2] and (is_shift and parts[2].text or spelled(parts[2], own_type, bits, sign))
    if op:match("%a") then
      text = ("%s(%s)"):format(op, b and a .. ", " .. b or a)
    else
      text = b and ("(%s %s (%s))"):format(a, op, b) or ("(%s%s)"):format(op, a)
    end
  elseif tonumber(text) then
    own_type = "literal"
  end
  return own_type == wanted and text or ("%s(%s)"):format(wanted, text)
end

narrow.spelled = spelled

---The widths worth trying, narrowest first: none unless the loop only does plain arithmetic on
---elements of 8 and 16 bits.
---@param body Body
---@return integer[]
function narrow.widths(body)
  if #body:statements("if") > 0 then return {} end
  local widest, parts = 8, 0
  local function visit(expression)
    local bits, op = BITS[expression.type], expression.op
    parts = parts + 1
    local is_known = not op or op == "cast" or WRAPS[op] or NEEDS_VALUES[op]
    if op == "?" then
      for n = 2, 3 do visit(expression.parts[n]) end
    elseif not bits or not is_known or parts > MOST_PARTS then
      widest = math.huge
    elseif op then
      for _, part in ipairs(expression.parts) do visit(part) end
    elseif body:varies(expression) then
      widest = math.max(widest, bits)
    end
  end
  for _, assignment in ipairs(body:statements("assignment")) do
    local destination, value = assignment:sides()
    if not body:varies(destination) then return {} end
    parts = 0
    visit(destination)
    visit(value)
  end
  return widest == 8 and { 8, 16 } or widest == 16 and { 16 } or {}
end

---Whether the loop has locals, all 32-bit integers, and its other elements have 8 or 16 bits.
---@param body Body
---@return boolean
function narrow.has_only_wide_locals(body)
  for _, elements in ipairs({ body.loop:reads(), body.loop:writes() }) do
    for _, element in ipairs(elements) do
      local is_wide = (BITS[element.type] or 32) > 16
      if is_wide and body:varies(element) and not body.own[element.buffer] then return false end
    end
  end
  for _, declaration in ipairs(body:statements("declaration")) do
    if BITS[declaration:text():match("^%w+")] ~= 32 then return false end
  end
  return next(body.own) ~= nil and #body:statements("loop") == 1
end

---Puts the values of the loop's locals into their uses.
---@param k Kernel
---@param body Body
function narrow.substitute_locals(k, body)
  for _, branch in ipairs(body:statements("if")) do k:if_to_select(branch) end
  body = Body.of(body.loop)
  for _, assignment in ipairs(body:statements("assignment")) do
    if body.own[assignment:sides().buffer] then k:substitute(assignment) end
  end
end

---Whether an operation is left in it that `spelled` cannot do.
---@param value Expression
---@return boolean
local function chooses(value)
  return Body.find(value, function(part) return part.op == "?" end) ~= nil
end

---@param k Kernel
---@param body Body
---@param bits integer
---@param sign "i"|"u"
---@param goal string
---@return table<Handle, true> whole new assignments that are one instruction each
function narrow.apply(k, body, bits, sign, goal)
  local whole = {}
  for _, assignment in ipairs(body:statements("assignment")) do
    formulas.extract(k, body, assignment, bits, whole)
    local _, value = assignment:sides()
    if chooses(value) then assignment:refuse(goal, "it has a condition") end
    if value.op and body:varies(value) then
      k:rewrite(assignment, "_", spelled(value, value.type, bits, sign))
    end
  end
  return whole
end

return narrow
