local nest = require("loopwright.nest")

---Computes a local inside a loop that reads it: in each iteration just the part that is read there,
---in a local of that size. Where neighbouring parts overlap, elements are computed more than once.
---@param k Kernel
---@param buffer Name
---@param loop Name
---@param options? { name: string?, trim: boolean? } `trim` unrolls the loops that run once
---@return Handle declaration
---@return Handle[] loops the nest that computes it last, outermost first, each counting from 0
return function(k, buffer, loop, options)
  local made = { k:recompute(buffer, loop, { name = options and options.name }) }
  local loops = {}
  for n, producer in pairs(made) do
    if n > 1 and producer:kind() == "loop" then
      loops = {}
      for _, inner in ipairs(nest.loops(producer)) do
        if options and options.trim and inner:extent() == 1 then
          inner:unroll()
        else
          nest.start_at_zero(inner)
          loops[#loops + 1] = inner
        end
      end
    end
  end
  return made[1], loops
end
