-- Proposes, for one operation, an equal one that costs less. `rewrite` proves it.

local nest = require("loopwright.nest")

---A float's quotient by a power of two, as a product.
---@param value Expression
---@return string?
local function by_inverse(value)
  local number, suffix = value.parts[2].text:match("^([%d.]+)(f?)$")
  local divisor = tonumber(number or "")
  if not divisor or not ("%a"):format(divisor):match("^0x1p") then return nil end
  local inverse = ("%.17e"):format(1 / divisor)
  return ("(%s) * %s%s"):format(value.parts[1].text, inverse, suffix)
end

---A product by a steady factor, as one of 16-bit values. Compilers know best about constants.
---@param value Expression
---@param lanes Handle
---@return string?
local function of_shorts(value, lanes)
  local steady, other = value.parts[1], value.parts[2]
  if nest.varies(steady, lanes) then steady, other = other, steady end
  if nest.varies(steady, lanes) or tonumber(steady.text) then return nil end
  return ("i32(i16(%s)) * i32(i16(%s))"):format(steady.text, other.text)
end

---Restates the outermost operation of an assignment, if that is then one instruction on its type.
---@param k Kernel
---@param assignment Handle
---@param lanes Handle the loop around it
---@param count integer of lanes
return function(k, assignment, lanes, count)
  local _, value = assignment:sides()
  local text = value.op == "/" and value.type:match("^f") and by_inverse(value)
    or value.op == "*" and value.type == "i32" and of_shorts(value, lanes)
  if not text then return end
  k:try(function()
    k:rewrite(assignment, "_", text)
    local operands = assignment:operands(count)
    local is_one = operands ~= nil
    for _, operand in ipairs(operands or {}) do
      is_one = is_one and not operand.text:find("^i32%(i16%(")
    end
    if not is_one then assignment:refuse("restate it", "there is no such instruction") end
  end)
end
