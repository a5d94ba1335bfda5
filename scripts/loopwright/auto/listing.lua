-- Prints the lines of a `Script`, with only the variables that some step needs.

local WIDTH = 100
local RESERVED = "k _ and break do else elseif end false for function goto if in local nil not or "
  .. "repeat return then true until while kernel target choose prefer"

---@param value any
---@param used table<Variable, boolean>
local function mark(value, used)
  if type(value) ~= "table" then return end
  if value.variable then
    used[value.variable] = used[value.variable] or not value.is_plain
  else
    for _, field in pairs(value) do mark(field, used) end
  end
end

---@param value any
---@param names table<Variable, string>
---@return string
local function spell(value, names)
  if type(value) == "string" then return ("%q"):format(value) end
  if type(value) ~= "table" then return tostring(value) end
  if value.variable then
    if not names[value.variable] then return ("%q"):format(value.variable.stem) end
    local name = names[value.variable] .. (value.index and ("[%d]"):format(value.index) or "")
    return value.factor and ("%d * %s"):format(value.factor, name) or name
  end
  local fields = {}
  for key, field in pairs(value) do
    fields[#fields + 1] = (type(key) == "string" and key .. " = " or "") .. spell(field, names)
  end
  return "{ " .. table.concat(fields, ", ") .. " }"
end

---Breaks a line after a comma, or a comment after a word.
---@param text string
---@param margin string
---@param output string[]
local function wrap(text, margin, output)
  local is_comment = text:find("^%-%-") ~= nil
  text = margin .. text
  while #text > WIDTH do
    local room = text:sub(1, WIDTH + 1)
    local head = room:match(is_comment and "^(.*%S) " or "^(.*,) {") or room:match("^(.*,) ")
    local _, quotes = (head or ""):gsub('"', "")
    if not head or #head <= #margin + 4 or (not is_comment and quotes % 2 == 1) then break end
    output[#output + 1] = head
    text = margin .. (is_comment and "--" or " ") .. text:sub(#head + 1)
  end
  output[#output + 1] = text
end

---@param lines Line[]
---@return Line[] needed
---@return table<Variable, boolean> used
local function prune(lines)
  local used, reversed, needed = {}, {}, {}
  for n = #lines, 1, -1 do
    local line = lines[n]
    if not line.selector or used[line.results[1]] then
      mark(line.arguments, used)
      mark(line.base, used)
      reversed[#reversed + 1] = line
    end
  end
  for n = #reversed, 1, -1 do needed[#needed + 1] = reversed[n] end
  return needed, used
end

---@param lines Line[]
---@return string
return function(lines)
  local needed, used = prune(lines)
  local output, names, taken, scopes, said = {}, {}, {}, {}, {}
  for word in RESERVED:gmatch("%S+") do taken[word] = true end

  local function declare(line)
    local list = {}
    for n, variable in ipairs(line.results) do
      local stem = variable.stem:gsub("[^%w_]", "_")
      local name, count = stem, 1
      while taken[name] do
        count = count + 1
        name = stem .. (stem:find("%d$") and "_" or "") .. count
      end
      if used[variable] then names[variable], taken[name] = name, true end
      list[n] = names[variable] or "_"
    end
    while list[#list] == "_" do list[#list] = nil end
    return list[1] and ("local %s = "):format(table.concat(list, ", ")) or ""
  end

  for _, line in ipairs(needed) do
    local text = line.text
    if (line.indent or 1) <= 0 then taken, said = table.remove(scopes), {} end
    if line.comment then
      text, said[line.comment] = not said[line.comment] and "-- " .. line.comment or nil, true
    elseif line.options then
      text = ("%schoose(%q, %s)"):format(declare(line), line.selector, spell(line.options, names))
    elseif line.selector then
      local search = line.base and spell(line.base, names) .. ":find" or "k:find"
      text = ("%s%s(%q)"):format(declare(line), search, line.selector)
    elseif line.method then
      local arguments = spell(line.arguments, names):sub(3, -3)
      text = ("%sk:%s(%s)"):format(declare(line), line.method, arguments)
    end
    if text then wrap(text, text == "" and "" or ("  "):rep(#scopes), output) end
    if (line.indent or -1) >= 0 then
      scopes[#scopes + 1], taken = taken, setmetatable({}, { __index = taken })
    end
  end
  return table.concat(output, "\n") .. "\n"
end
