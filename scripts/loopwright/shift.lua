---Adds an offset to a loop's bounds, and takes it off each use of the counter.
---@param k Kernel
---@param name Name
---@param offset integer|string on the parameters and outer counters; `"-_first"` starts it at 0
---@return Handle loop
return function(k, name, offset)
  if math.type(offset) ~= "integer" and type(offset) ~= "string" then
    error('shift needs an offset: k:shift("i", 1)')
  end
  local loop = k:loop(name)
  k:reindex(loop, ("%s - (%s)"):format(loop:name(), offset))
  return loop
end
