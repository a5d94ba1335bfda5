local nest = require("loopwright.nest")

---Declares a local directly inside a loop, and shrinks it to the part that one iteration uses.
---What computes it stays where it is.
---@param k Kernel
---@param buffer Name
---@param name Name a loop that holds all its uses
---@return Handle declaration
return function(k, buffer, name)
  local declaration, loop = k:declaration(buffer), k:loop(name)
  local user
  for _, statement in ipairs(loop:body()) do
    user = user or (nest.uses(statement, declaration:name()) and statement)
  end
  if not user then
    local goal = ("store '%s' inside '%s'"):format(declaration:name(), loop:name())
    loop:refuse(goal, "this loop does not use it")
  end
  k:move(declaration, user)

  local starts, sizes = declaration:footprint()
  if #starts == 0 then return declaration end
  local old, new = {}, {}
  for n, start in ipairs(starts) do
    old[n] = "_d" .. n
    new[n] = ("%s - (%s)"):format(old[n], start)
  end
  local map = table.concat(old, ", ") .. " -> " .. table.concat(new, ", ")
  k:layout(declaration, map, { shape = table.concat(sizes, ", ") })
  return declaration
end
