-- Several vectors in each iteration, each with partial results of its own, so that no addition
-- waits for the one before.

local nest = require("loopwright.nest")

---@class Sum what `partial` returned for a reduction, with one partial result for each lane
---@field partials Handle
---@field start Handle
---@field merge Handle
---@field total Expression

---Vectorizes `for lane { for part }`, and unrolls the parts.
---@param parts Handle
---@param cover fun(loop: Handle)
local function each_part(parts, cover)
  local lanes = assert(parts:parent())
  while lanes:kind() ~= "loop" do lanes = assert(lanes:parent()) end
  cover(lanes)
  parts:unroll()
end

---@param selector Selector
---@param loop Handle
---@param sums Sum[]
---@param count integer
---@param cover fun(loop: Handle) vectorizes a loop whose sums are in registers
return function(selector, loop, sums, count, cover)
  local k = selector.k
  local groups, group, rest = k:split(loop, count * selector.lanes, { tail = "cut" })
  local vectors, vector
  if group then vectors, vector = k:split(group, selector.lanes, { tail = "perfect" }) end
  for _, sum in ipairs(sums) do
    local more, start, merge
    if group then
      more, start, merge = k:partial(vectors, sum.partials, { around = groups })
      k:set_memory(more, selector.memories[sum.total.type])
      selector.accumulators[more:name()] = true
    end
    selector:hold_partials(sum.partials, sum.start, sum.merge, sum.total)
    if group then
      each_part(nest.innermost(start)[1], cover)
      each_part(merge, cover)
    end
  end
  if group then
    cover(vector)
    k:unroll(vectors)
  end
  if rest then cover(rest) end
end
