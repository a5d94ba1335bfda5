-- Evaluates the text of a bound, a subscript or a condition, for the cost model.

local formula = {}

---@alias Values table<string, number>
---@alias Formula fun(values: Values): number

---@param holds boolean
---@return integer
local function truth(holds) return holds and 1 or 0 end

---@type table<string, { [1]: integer, [2]: fun(a: number, b: number): number }>
local BINARY = {
  ["*"] = { 7, function(a, b) return a * b end },
  ["/"] = { 7, function(a, b) return b ~= 0 and math.modf(a / b) + 0.0 or 0 end },
  ["%"] = { 7, function(a, b) return b ~= 0 and math.fmod(a, b) or 0 end },
  ["+"] = { 6, function(a, b) return a + b end },
  ["-"] = { 6, function(a, b) return a - b end },
  ["<<"] = { 5, function(a, b) return a * 2 ^ b end },
  [">>"] = { 5, function(a, b) return a // 2 ^ b end },
  ["<"] = { 4, function(a, b) return truth(a < b) end },
  ["<="] = { 4, function(a, b) return truth(a <= b) end },
  [">"] = { 4, function(a, b) return truth(a > b) end },
  [">="] = { 4, function(a, b) return truth(a >= b) end },
  ["=="] = { 3, function(a, b) return truth(a == b) end },
  ["!="] = { 3, function(a, b) return truth(a ~= b) end },
  ["&&"] = { 2, function(a, b) return truth(a ~= 0 and b ~= 0) end },
  ["||"] = { 1, function(a, b) return truth(a ~= 0 or b ~= 0) end },
}
local FUNCTIONS = { min = math.min, max = math.max, abs = math.abs }

---@param text string
---@return string[]
local function tokens_of(text)
  local tokens, at = {}, 1
  text = text:gsub("%->", "\0")
  while true do
    at = text:find("%S", at)
    if not at then return tokens end
    local pair = text:sub(at, at + 1)
    local token = text:match("^[%w_][%w_.\0]*", at) or (BINARY[pair] and pair) or text:sub(at, at)
    tokens[#tokens + 1], at = token:gsub("\0", "->"), at + #token
  end
end

---@param text string
---@return Formula? compiled nil if it reads memory or has an operator that is not known here
---@return table<string, true> names
local function parse(text)
  local tokens, at, names, is_known = tokens_of(text), 0, {}, true
  local function take()
    at = at + 1
    return tokens[at]
  end
  local expression

  local function operand()
    local token = take() or "0"
    if token == "-" or token == "!" then
      local inner = operand()
      if token == "-" then return function(values) return -inner(values) end end
      return function(values) return truth(inner(values) == 0) end
    end
    local number = tonumber(token:match("^%d[%d.]*") or "")
    if number then return function() return number + 0.0 end end
    if token ~= "(" and tokens[at + 1] ~= "(" then
      names[token] = true
      return function(values) return values[token] end
    end
    if token ~= "(" then take() end
    local first, call = expression(0), FUNCTIONS[token]
    local second = take() == "," and expression(0)
    if second then take() end
    -- Anything else with one operand is a conversion.
    if not call then return first end
    return function(values) return call(first(values), (second or first)(values)) end
  end

  function expression(least)
    local left = operand()
    while BINARY[tokens[at + 1]] and BINARY[tokens[at + 1]][1] > least do
      local operator = BINARY[take()]
      local a, b, apply = left, expression(operator[1]), operator[2]
      left = function(values) return apply(a(values), b(values)) end
    end
    if least > 0 or tokens[at + 1] ~= "?" then return left end
    take()
    local yes = expression(0)
    is_known = take() == ":" and is_known
    local no = expression(0)
    return function(values) return (left(values) ~= 0 and yes or no)(values) end
  end

  local whole = expression(0)
  if is_known and at == #tokens then return whole, names end
  for _, token in ipairs(tokens) do names[token] = token:find("^[%a_]") and true or nil end
  return nil, names
end

local parsed = {}

---@param text string|integer
---@return Formula? compiled nil if the text cannot be evaluated
---@return table<string, true> names the variables that it mentions
function formula.of(text)
  parsed[text] = parsed[text] or { parse(tostring(text)) }
  return parsed[text][1], parsed[text][2]
end

return formula
