-- Random subscripts, values and conditions for kernels.lua.

local dice = require("dice")
local chance, pick, weighted = dice.chance, dice.pick, dice.weighted

---@class Counter
---@field name string
---@field is_column boolean? it lies in [0, m)

---@class Scope
---@field counters Counter[] outermost first
---@field scalars string[] locals that are set
---@field elements string[] elements of local arrays that are set

---@class Writer one function, as it is being written
---@field type string of its elements
---@field index string the type of its sizes and counters
---@field helper string the name of a function of two elements that it may call
---@field layouts table<string, string> "line", "grid" (a[i][j]), or the stride of a flat matrix
---@field uses table<string, boolean> the parameters that it mentions
---@field is_plain boolean it keeps to subscripts and operations that most rewrites can handle
local Writer = {}
Writer.__index = Writer

function Writer:use(name)
  self.uses[name] = true
  return name
end

function Writer:is_float() return self.type == "float" or self.type == "double" end

---@param scope Scope
---@return string counter most often the innermost
local function counter(scope)
  local counters = scope.counters
  if #counters == 0 then return tostring(math.random(0, 3)) end
  return (chance(60) and counters[#counters] or pick(counters)).name
end

---@param scope Scope
function Writer:subscript(scope, i)
  if chance(self.is_plain and 88 or 50) then return i end
  local form = weighted({
    6, "%s + 1", 4, "%s - 1", 2, "%s + 2", 2, "2 * %s", 1, "2 * %s + 1", 3, "sum", 2, "constant",
    1, "%s / 2", 1, "%s %% 3", 0.5, "(%s - 3) / 2", 0.5, "(%s - 2) %% 3", 1, "n - 1 - %s",
    self.is_plain and 0 or 1.5, "key[%s]",
  })
  if form == "sum" then return i .. pick({ " + ", " + ", " - " }) .. counter(scope) end
  if form == "constant" then return tostring(math.random(0, 3)) end
  if form == "key[%s]" then self:use("key") end
  return form:format(i)
end

---@param scope Scope
function Writer:element(scope, array)
  local layout, counters = self.layouts[self:use(array)], scope.counters
  if layout == "line" then return array .. "[" .. self:subscript(scope, counter(scope)) .. "]" end
  local column = dice.pick_where(counters, function(other) return other.is_column end)
  if layout == "grid" and (not column or chance(30)) then column = pick(counters) end
  local row = dice.pick_where(counters, function(other) return other ~= column end)
  local i, j = self:subscript(scope, row and row.name or "0"), column and column.name or "0"
  if layout == "grid" then
    return ("%s[%s][%s]"):format(array, i, chance(15) and j .. " + 1" or j)
  end
  if chance(1) then j = j .. " + 1" end
  if i:find(" ") then i = "(" .. i .. ")" end
  return ("%s[%s * %s + %s]"):format(array, i, self:use(layout), j)
end

function Writer:literal()
  if self.type == "float" then return pick({ "2.0f", "0.5f", "1.0f", "3.0f", "0.0f", "-1.0f" }) end
  if self.type == "double" then return pick({ "2.0", "0.5", "1.0", "0.0" }) end
  return tostring(pick({ 1, 2, 3, 5, 0 }))
end

---@param scope Scope
function Writer:leaf(scope)
  local kind = weighted({
    10, "c", 4, "d", 2, "b", 1.5, "a", 2, "literal", 1.5, "s", 0.7, "counter",
    5 * #scope.scalars, "scalar", 6 * #scope.elements, "element",
  })
  if kind == "literal" then return self:literal() end
  if kind == "s" then return self:use("s") end
  if kind == "counter" then return ("static_cast<%s>(%s)"):format(self.type, counter(scope)) end
  if kind == "scalar" then return pick(scope.scalars) end
  if kind == "element" then return pick(scope.elements) end
  return self:element(scope, kind)
end

---@param scope Scope
function Writer:condition(scope)
  local i, j = counter(scope), counter(scope)
  local kind = weighted({ 3, "counter", 2, "size", 3, "data", 0.6, "both" })
  if kind == "both" then
    return pick({ "(%s) && (%s)", "(%s) || (%s)" })
      :format(self:condition(scope), self:condition(scope))
  end
  if kind == "size" then return pick({ "n > 4", "m > 2", "n < m", "n % 2 == 0" }) end
  if kind == "data" then
    return ("%s %s %s"):format(self:leaf(scope), pick({ ">", "<", "<=", "!=" }), self:literal())
  end
  local forms = { "%s > 0", "%s < 3", "%s %% 2 == 0", "%s + 1 < m", "%s < %s", "%s != %s" }
  return pick(forms):format(i, j)
end

---@param scope Scope
function Writer:value(scope, depth)
  if depth == 0 or chance(20) then return self:leaf(scope) end
  local wild, bits = self.is_plain and 0.2 or 1, self:is_float() and 0 or 1
  local form = weighted({
    6, "(%s + %s)", 2, "(%s - %s)", 4, "(%s * %s)", 0.7, "min", 0.7, "max", 1.5 * wild, "select",
    0.4 * wild, "(-(%s))", bits, "(%s ^ %s)", bits, "(%s & %s)", bits * wild, "(%s >> 1)",
    bits * wild, "(%s / 3)", (1 - bits) * 0.5, "(%s / %s)", bits * wild * 0.5, "quotient",
    2.5, "helper",
  })
  local a, b = self:value(scope, depth - 1), self:value(scope, depth - 1)
  if form == "select" then return ("(%s ? %s : %s)"):format(self:condition(scope), a, b) end
  if form == "helper" then return ("%s(%s, %s)"):format(self:use(self.helper), a, b) end
  if form == "quotient" then return ("(%s != 0 ? %s / %s : 1)"):format(b, a, b) end
  if #form == 3 then return ("std::%s<%s>(%s, %s)"):format(form, self.type, a, b) end
  return form:format(a, b)
end

return Writer
