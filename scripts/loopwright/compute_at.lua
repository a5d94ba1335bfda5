local nest = require("loopwright.nest")

---Computes a local inside a loop that reads it: in each iteration just the part that is read there,
---in a local of that size. Where neighbouring parts overlap, elements are computed more than once.
---@param k Kernel
---@param buffer Name
---@param loop Name
---@param options? { name: string? }
---@return Handle declaration
---@return Handle[] loops the nest that computes it last, outermost first, each counting from 0
return function(k, buffer, loop, options)
  local made = { k:recompute(buffer, loop, options) }
  local loops = {}
  for n, producer in pairs(made) do
    if n > 1 and producer:kind() == "loop" then
      loops = nest.loops(producer)
      for _, inner in ipairs(loops) do nest.start_at_zero(inner) end
    end
  end
  return made[1], loops
end
