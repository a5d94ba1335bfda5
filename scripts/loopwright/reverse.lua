---Runs a loop's iterations from the last to the first. The counter keeps its range.
---@param k Kernel
---@param name Name
---@return Handle loop
return function(k, name)
  local loop = k:loop(name)
  k:reindex(loop, "_first + _last - " .. loop:name())
  return loop
end
