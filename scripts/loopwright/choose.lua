-- Open decisions: `choose` and `prefer` for scripts, and `steer` for `loopwright tune`.

---@alias Option number|string|boolean|table

local MOST_OPTIONS, DEEPEST_TABLE = 1000, 4
local KEYWORDS = " and break do else elseif end false for function goto if in local nil not or"
  .. " repeat return then true until while "
local report = print

---@type table<string, string> the literals that `prefer` or the tuner asked for
local preferred = {}
---@type table<string, { offer: string, index: integer }>
local decided = {}
local is_steered = false

---@param word string
---@return boolean
local function is_keyword(word) return KEYWORDS:find(" " .. word .. " ", 1, true) ~= nil end

---@param text string
---@return string
local function quoted(text)
  local escaped = text:gsub('["\\]', "\\%0"):gsub("[^ -~]", function(byte)
    return ("\\%03d"):format(byte:byte())
  end)
  return '"' .. escaped .. '"'
end

---@param number number
---@return string
local function numeral(number)
  if math.type(number) == "integer" then return tostring(number) end
  if number ~= number or math.abs(number) == math.huge then error("an option must be finite") end
  local text = tonumber(tostring(number)) == number and tostring(number) or ("%.17g"):format(number)
  return text:find("[.e]") and text or text .. ".0"
end

---Lua text on one line, which is the same for equal values. It names an option in the records.
---@param value Option
---@param depth integer
---@return string
local function literal(value, depth)
  if type(value) == "string" then return quoted(value) end
  if type(value) == "number" then return numeral(value) end
  if type(value) == "boolean" then return tostring(value) end
  if type(value) ~= "table" or depth == DEEPEST_TABLE then
    error("an option must be a number, a string, a boolean or a shallow table of those")
  end
  local fields, position = {}, 1
  for key, field in pairs(value) do
    local lead = ""
    if key == position then
      position = position + 1
    elseif type(key) == "string" and key:find("^[%a_][%w_]*$") and not is_keyword(key) then
      lead = key .. " = "
    else
      lead = ("[%s] = "):format(literal(key, depth + 1))
    end
    fields[#fields + 1] = lead .. literal(field, depth + 1)
  end
  return #fields == 0 and "{}" or "{ " .. table.concat(fields, ", ") .. " }"
end

---@param name string
---@param options Option[]
---@return string[] literals
local function literals_of(name, options)
  if type(name) ~= "string" or not name:find("^[%a_][%w_.#-]*$") then
    error('choose needs a name of letters, digits and "_.#-", as in choose("rows", { 4, 8 })')
  end
  if type(options) ~= "table" or #options == 0 or #options > MOST_OPTIONS then
    error(("'%s' needs a list of 1 to %d options"):format(name, MOST_OPTIONS))
  end
  local literals = {}
  for index = 1, #options do literals[index] = literal(options[index], 0) end
  return literals
end

---Gives the preferred option, or else the first. A name that is asked again gets the same answer.
---@generic T
---@param name string
---@param options T[]
---@return T
local function choose(name, options)
  local literals = literals_of(name, options)
  local offer = table.concat(literals, "\t")
  if not decided[name] then
    local taken = 1
    for index = #literals, 1, -1 do
      if literals[index] == preferred[name] then taken = index end
    end
    decided[name] = { offer = offer, index = taken }
    -- Said at once, so that the tuner learns it even if the run then crashes or hangs.
    if is_steered then report("loopwright: chose", name, literals[taken], offer) end
  elseif decided[name].offer ~= offer then
    error(("'%s' was chosen before, from other options"):format(name))
  end
  return options[decided[name].index]
end

---The first preference for a name stands.
---@param values table<string, Option>
local function prefer(values)
  if type(values) ~= "table" then error("prefer needs a table, as in prefer({ rows = 8 })") end
  for name, value in pairs(values) do
    if type(name) ~= "string" then error("prefer needs names, as in prefer({ rows = 8 })") end
    if decided[name] then error(("'%s' has been chosen already"):format(name)) end
    preferred[name] = preferred[name] or literal(value, 0)
  end
end

---Like `prefer`, and has each decision reported.
---@param values table<string, Option>
local function steer(values)
  prefer(values)
  is_steered = true
end

return { choose = choose, prefer = prefer, steer = steer }
