local nest = require("loopwright.nest")

---Unrolls a loop by `factor`, and merges the copies into the loops inside it.
---@param k Kernel
---@param loop Name
---@param factor integer
---@return Handle? outer
---@return Handle? tail the loop over what is left
return function(k, loop, factor)
  local outer, inner, tail = k:split(loop, factor, { tail = "cut" })
  if not inner then return outer, tail end
  local is_innermost = nest.innermost(inner)[1] == inner
  for _, piece in ipairs(is_innermost and { inner } or nest.sink(k, inner, inner.expand)) do
    k:unroll(piece)
  end
  return outer, tail
end
