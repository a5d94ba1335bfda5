---Adds a multiple of an outer counter to a loop's own, so that a wavefront can be reordered.
---@param k Kernel
---@param name Name
---@param outer_name Name a loop around it
---@param factor? integer 1 by default
---@return Handle loop
return function(k, name, outer_name, factor)
  if factor ~= nil and math.type(factor) ~= "integer" then
    error('skew needs a whole factor: k:skew("j", "i", 2)')
  end
  local loop, outer = k:loop(name), k:loop(outer_name)
  local around = loop
  while around and not (around:kind() == "loop" and around:name() == outer:name()) do
    around = around:parent()
  end
  if around ~= outer or loop == outer then
    error(("skew needs '%s' to be the nearest loop of that name around it"):format(outer:name()))
  end
  k:reindex(loop, ("%s - (%d) * %s"):format(loop:name(), factor or 1, outer:name()))
  return loop
end
