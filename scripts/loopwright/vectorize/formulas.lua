-- Finds the parts of narrow arithmetic that one instruction does in a wider type, such as
-- saturating sums and averages. The library's formulas are only proposals: `rewrite` proves them.

local Body = require("loopwright.vectorize.body")

-- An operation that needs more than the low bits of its operands.
local NEEDS_WIDTH = { min = true, max = true, [">>"] = true, ["/"] = true, ["?"] = true }

local formulas = {}

---The formula's text with each element of an operand replaced.
---@param formula Formula
---@param element fun(operand: integer, subscript: string): string
---@return string
function formulas.filled(formula, element)
  local numbers = {}
  for n, operand in ipairs(formula.operands) do numbers[operand.name] = n end
  return (formula.text:gsub("([%w_]+)(%b[])", function(name, subscript)
    return element(numbers[name], subscript:sub(2, -2))
  end))
end

---The widest formulas on the same lane of two rows of `type` that do more than one operation.
---@param k Kernel
---@param type string
---@return Formula[]
local function compound(k, type)
  local found, most = {}, 0
  for _, formula in ipairs(k:formulas(type)) do
    local a, b, text = formula.operands[1], formula.operands[2], formula.text
    local lanes = formula.result.lanes
    local fits = #formula.operands == 2 and a.type == type and b.type == type and a.lanes == lanes
      and not text:find("%[[%w_]*[^%w_%]]") and not text:find("?", 1, true)
      and text:find("32%(") and (text:find("m[ia][nx]%(") or text:find(">>"))
    if fits and lanes > most then found, most = {}, lanes end
    if fits and lanes == most then found[#found + 1] = formula end
  end
  return found
end

---The two elements or variables that an expression reads, if there are just two, of one type.
---@param expression Expression
---@return Expression[]?
local function two_elements(expression)
  local found, seen = {}, {}
  local function visit(part)
    local is_operand = not part.op and not tonumber(part.text)
    if is_operand and not seen[part.text] then found[#found + 1], seen[part.text] = part, true end
    for _, inner in ipairs(part.op and part.parts or {}) do visit(inner) end
  end
  visit(expression)
  return #found == 2 and found[1].type == found[2].type and found or nil
end

---A quick test that spares most proofs: a clamp or a product needs one on the other side too.
---@param formula string
---@param text string
---@return boolean
local function resembles(formula, text)
  text = text:gsub("%b[]", "")
  local clamps = text:find("m[ia][nx]%(") or text:find("?", 1, true)
  local multiplies = text:find("*", 1, true)
  return (clamps ~= nil or not formula:find("m[ia][nx]%("))
    and (multiplies ~= nil or not formula:find("*", 1, true))
end

---Computes `part` in an assignment of its own, as one of the formulas, if one is equal to it.
---@param k Kernel
---@param assignment Handle
---@param part Expression
---@param elements Expression[]
---@param name string for the local
---@return Handle? definition
local function restate(k, assignment, part, elements, name)
  -- The whole value is rewritten, since it may need only the low bits of the part.
  local type, value = elements[1].type, select(2, assignment:sides()).text
  local from, to = value:find(part.text, 1, true)
  for _, formula in ipairs(compound(k, type)) do
    for first = 1, resembles(formula.text, part.text) and 2 or 0 do
      local function element(n) return elements[(n + first) % 2 + 1].text end
      local text = formulas.filled(formula, element)
      local converted = part.type == type and text or ("%s(%s)"):format(part.type, text)
      local restated = value:sub(1, from - 1) .. converted .. value:sub(to + 1)
      if k:try(k.rewrite, k, assignment, "_", restated) then
        return select(2, k:bind(assignment, text, { name = name }))
      end
    end
  end
end

---Takes each such part of `bits` bits out of an assignment.
---@param k Kernel
---@param body Body
---@param assignment Handle
---@param bits integer
---@param whole table<Handle, true> gets the new assignments
function formulas.extract(k, body, assignment, bits, whole)
  local count = 0
  local function extracted(part)
    -- `rewrite` tells locals apart by their names.
    local name = "part" .. count
    local elements = NEEDS_WIDTH[part.op] and body:varies(part) and two_elements(part)
    local definition = elements and elements[1].type:sub(2) == tostring(bits)
      and restate(k, assignment, part, elements, name)
    if definition then whole[definition], body.own[name], count = true, true, count + 1 end
    return definition
  end
  while Body.find(select(2, assignment:sides()), extracted) do end
end

return formulas
