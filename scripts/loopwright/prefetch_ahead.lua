local nest = require("loopwright.nest")

---Asks, in each iteration of a loop, for the element of an array that a later one will need. In
---compressed rows the requests run on into the next rows, so the end of a row stalls nothing.
---@param k Kernel
---@param name Name the innermost loop around the access
---@param array string
---@param distance integer in iterations
return function(k, name, array, distance)
  local loop = k:loop(name)
  for _, statement in ipairs(loop:body()) do
    if nest.uses(statement, array) then
      local around = k:prefetch(statement, array, "_", { ahead = distance }):parent()
      if around ~= loop then k:try(k.unswitch, k, around) end
      return
    end
  end
  error(("the loop '%s' does not use '%s'"):format(loop:name(), array))
end
