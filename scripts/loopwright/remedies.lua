-- What might get a refused call through. The engine tries each before it suggests one.

local OPT_INS = {
  "contract", "reassociate", "finite", "approximate", "precision", "nondeterministic",
}
local MOST_LOCALS = 8

---@class Remedy
---@field text string the call, as the user would write it
---@field apply fun()

---@param k Kernel
---@param method string
---@param ... string|integer
---@return Remedy
local function call(k, method, ...)
  local arguments, shown = { ... }, {}
  for n, argument in ipairs(arguments) do shown[n] = ("%q"):format(argument) end
  return {
    text = ("k:%s(%s)"):format(method, table.concat(shown, ", ")),
    apply = function() k[method](k, table.unpack(arguments)) end,
  }
end

---The loops that the arguments name, and those around the statements that they name.
---@param k Kernel
---@param arguments any[]
---@return Handle[]
local function loops_in(k, arguments)
  local loops = {}
  for _, argument in ipairs(arguments) do
    for _, name in ipairs(type(argument) == "table" and argument or { argument }) do
      local found, statement = pcall(k.find, k, name)
      while found and statement and statement:kind() ~= "loop" do statement = statement:parent() end
      if found and statement then loops[#loops + 1] = statement end
    end
  end
  return loops
end

---The name that picks just this statement among those called so.
---@param k Kernel
---@param statement Handle
---@return string
local function name_of(k, statement)
  local alike = k:find_all(statement:name())
  for n, other in ipairs(alike) do
    if other == statement and #alike > 1 then return ("%s#%d"):format(statement:name(), n) end
  end
  return statement:name()
end

---Ways to give each iteration its own copy of the locals that a loop writes.
---@param k Kernel
---@param loop Handle
---@param add fun(method: string, ...: string)
local function privatise(k, loop, add)
  local seen, count = {}, 0
  for _, write in ipairs(loop:writes()) do
    local name = write.buffer
    if not seen[name] and count < MOST_LOCALS and pcall(k.declaration, k, name) then
      seen[name], count = true, count + 1
      add("expand", name)
      add("move", name, write.text:match("%[") and name .. "[_] = _#1" or name .. " = _#1")
    end
  end
end

---@param k Kernel
---@param ... any the arguments of the refused call
---@return Remedy[] in the order to try them: those that keep the result come first
return function(k, ...)
  local remedies = {}
  local function add(method, ...) remedies[#remedies + 1] = call(k, method, ...) end
  local loops, factor = loops_in(k, { ... }), select(2, ...)

  for _, loop in ipairs(loops) do
    privatise(k, loop, add)
    local outer = loop:parent()
    if outer and outer:kind() == "loop" then
      add("skew", name_of(k, loop), name_of(k, outer))
      add("skew", name_of(k, loop), name_of(k, outer), 2)
    end
  end
  if loops[1] and math.type(factor) == "integer" then
    local extent = tostring((loops[1]:extent()))
    add("assume", ("%s >= %d"):format(extent, factor))
    local operand = extent:match("^[%w_]+$") or "(" .. extent .. ")"
    add("assume", ("%s %% %d == 0"):format(operand, factor))
  end
  for _, opt_in in ipairs(OPT_INS) do add("allow", opt_in) end
  return remedies
end
