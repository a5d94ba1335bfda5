local nest = require("loopwright.nest")

---@param statements Handle[]
---@param first integer
---@param last integer
---@param name string
---@return boolean
local function any_uses(statements, first, last, name)
  for n = first, last do
    if nest.uses(statements[n], name) then return true end
  end
  return false
end

---Splits the loop around `statements` after the one at `place`.
---@param k Kernel
---@param statements Handle[]
---@param place integer
local function cut_after(k, statements, place)
  for n = 1, place do
    local name = statements[n]:kind() == "declaration" and statements[n]:name()
    local crosses = name and any_uses(statements, n + 1, place, name)
      and any_uses(statements, place + 1, #statements, name)
    if crosses then k:expand(statements[n]) end
  end
  k:fission(statements[place])
end

---@param statement Handle
---@return Handle[] siblings
---@return integer place
local function among_siblings(statement)
  local siblings = statement:siblings()
  for place, sibling in ipairs(siblings) do
    if sibling == statement then return siblings, place end
  end
  error("a statement is one of its own siblings")
end

---Gives a statement a copy of the loop around it to itself. What stands before and after it gets
---loops of its own, and each local that joins them gets an element for every iteration.
---@param k Kernel
---@param name Name
---@param options? { through: Name? } the last of several neighbours that stay together
---@return Handle loop
return function(k, name, options)
  local function named(what) return type(what) == "string" and k:find(what) or what end
  local first = named(name)
  local last = options and named(options.through) or first
  local loop = first:parent()
  if not loop or loop:kind() ~= "loop" then
    first:refuse("separate this statement", "it does not stand directly in a loop")
  end
  if last:parent() ~= loop then error("'through' must be a later statement of the same block") end

  local siblings, place = among_siblings(last)
  if place < #siblings then cut_after(k, siblings, place) end
  siblings, place = among_siblings(first)
  repeat place = place - 1 until place == 0 or siblings[place]:kind() ~= "declaration"
  if place > 0 then cut_after(k, siblings, place) end
  return assert(first:parent())
end
