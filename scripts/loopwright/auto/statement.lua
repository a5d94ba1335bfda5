-- What the cost model needs to know of one assignment or condition.

local Machine = require("loopwright.auto.machine")
local formula = require("loopwright.auto.formula")

---@class Access
---@field buffer string
---@field text string
---@field type string
---@field bytes integer
---@field rank integer
---@field is_write boolean
---@field at number[] its subscripts, where every counter has the same value
---@field steps table<string, number[]> how far each of its counters moves each subscript
---@field counters string[] the keys of `steps`
---@field group string the same for accesses that move together
---@field subscripts string[]
---@field is_indirect boolean? a subscript is read from memory
---@field is_packed boolean? a rule will copy it to where it is contiguous

---@class Operation
---@field op string
---@field type string
---@field names table<string, true>? the counters that it follows; nil if it may follow any
---@field is_fusable boolean? a product that feeds a sum

---@class Term an expression, reduced to what decides its latency
---@field access Access?
---@field operation Operation?
---@field parts Term[]

---@class Statement
---@field kind "statement"
---@field written Access?
---@field accesses Access[] each once; the written one last
---@field operations Operation[]
---@field value Term?

local SAMPLE, STRIDE = 24, 8
local FREE = { cast = true, narrow = true }

---@param expression Expression
---@return boolean
local function reads_memory(expression)
  for _, part in ipairs(expression.parts or {}) do
    if reads_memory(part) then return true end
  end
  return expression.buffer ~= nil
end

---@param element Expression
---@param sizes Values
---@return Access
local function access_of(element, sizes)
  local parts, values = element.parts or {}, setmetatable({}, { __index = sizes })
  local access = {
    buffer = element.buffer, text = element.text, type = element.type, rank = #parts,
    bytes = Machine.bytes(element.type), is_write = false,
    at = {}, steps = {}, counters = {}, subscripts = {},
  }
  for n, loop in ipairs(element.loops) do
    access.counters[n] = loop:name()
    values[loop:name()], access.steps[loop:name()] = SAMPLE, {}
  end
  local group = { element.buffer }
  for d, part in ipairs(parts) do
    local subscript = not reads_memory(part) and formula.of(part.text)
    access.is_indirect = access.is_indirect or not subscript
    access.at[d], access.subscripts[d] = subscript and subscript(values) or 0, part.text
    for _, counter in ipairs(access.counters) do
      values[counter] = SAMPLE + STRIDE
      local step = subscript and (subscript(values) - access.at[d]) / STRIDE or 0
      values[counter], access.steps[counter][d] = SAMPLE, step
      if step ~= 0 then group[#group + 1] = ("%d%s%g"):format(d, counter, step) end
    end
  end
  access.group = table.concat(group, " ")
  return access
end

---@param value Expression
---@param destination Expression?
---@param sizes Values
---@return Statement
return function(value, destination, sizes)
  local statement, terms = { kind = "statement", accesses = {}, operations = {} }, {}

  ---@return Term term
  ---@return boolean uses_scalar
  local function visit(expression, parent)
    if terms[expression.text] then return table.unpack(terms[expression.text]) end
    local term, uses_scalar = { parts = {} }, expression.buffer ~= nil and not expression.parts
    for n, part in ipairs(reads_memory(expression) and expression.parts or {}) do
      local inner, inner_uses_scalar = visit(part, expression.op)
      term.parts[n], uses_scalar = inner, uses_scalar or inner_uses_scalar
    end
    if expression.buffer then
      term.access = access_of(expression, sizes)
      statement.accesses[#statement.accesses + 1] = term.access
    elseif expression.op and term.parts[1] and not FREE[expression.op] then
      local names = {}
      for _, loop in ipairs(expression.loops) do names[loop:name()] = true end
      term.operation = {
        op = expression.op, type = expression.parts[#expression.parts].type,
        names = not uses_scalar and names or nil,
        is_fusable = expression.op == "*" and (parent == "+" or parent == "-"),
      }
      statement.operations[#statement.operations + 1] = term.operation
    end
    terms[expression.text] = { term, uses_scalar }
    return term, uses_scalar
  end

  statement.value = visit(value)
  if destination then
    statement.written = access_of(destination, sizes)
    statement.written.is_write = true
    statement.accesses[#statement.accesses + 1] = statement.written
  end
  return statement
end
