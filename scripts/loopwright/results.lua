-- Prints what a call returned as one line of JSON, for `loopwright mcp`.

local DEEPEST_TABLE = 8

---@param text string
---@return string
local function quoted(text)
  local escaped = text:gsub('[%c"\\]', function(byte) return ("\\u%04x"):format(byte:byte()) end)
  return '"' .. escaped .. '"'
end

---@param value any
---@param depth integer
---@return string
local function encoded(value, depth)
  if value == nil or value ~= value then return "null" end
  if type(value) == "userdata" then
    return ('{"handle":"","text":%s}'):format(quoted(tostring(value)))
  end
  if type(value) == "boolean" or (type(value) == "number" and math.abs(value) < math.huge) then
    return tostring(value)
  end
  if type(value) ~= "table" or depth == DEEPEST_TABLE then return quoted(tostring(value)) end

  local items, last = {}, 0
  for key, item in pairs(value) do
    if type(key) == "string" then
      items[#items + 1] = quoted(key) .. ":" .. encoded(item, depth + 1)
    elseif math.type(key) == "integer" then
      last = key
    end
  end
  if #items > 0 then return "{" .. table.concat(items, ",") .. "}" end
  for position = 1, last do items[position] = encoded(value[position], depth + 1) end
  return "[" .. table.concat(items, ",") .. "]"
end

---@param ... any
return function(...) print("loopwright: results " .. encoded({ ... }, 0)) end
