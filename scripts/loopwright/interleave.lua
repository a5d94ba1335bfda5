local nest = require("loopwright.nest")

---Unrolls a loop by `factor`, and puts the copies of each statement side by side, so that
---independent chains of work overlap. Each copy gets its own part of the body's locals.
---@param k Kernel
---@param loop Name
---@param factor integer
---@return Handle? outer
---@return Handle? tail the loop over what is left
return function(k, loop, factor)
  local outer, inner, tail = k:split(loop, factor, { tail = "cut" })
  if not inner then return outer, tail end
  for _, piece in ipairs(nest.sink(k, inner, inner.expand)) do k:unroll(piece) end
  return outer, tail
end
