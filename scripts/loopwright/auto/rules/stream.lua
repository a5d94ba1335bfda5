-- Finishes a lone loop over vectors that reduces or searches, which threads cannot simply share.

local cost = require("loopwright.auto.cost")
local nest = require("loopwright.nest")
local tree = require("loopwright.auto.tree")

-- What threads are taken to gain, and the least trip count at which `blas1` starts them.
local WITH_THREADS, LONG = 0.8, 1 << 17

---@param search Search
---@param loop Loop
---@param place Place
---@param offer fun(proposal: Proposal)
return function(search, loop, place, offer)
  local lanes = cost.lanes_for(search.machine, loop)
  if not lanes or loop.loops[1] then return end
  local totals = #nest.totals(loop.handle)
  local is_search = totals > 1 and loop.has_branch
  if not is_search and (totals == 0 or loop.trips < LONG or loop.handle:parent()) then return end
  for _, access in ipairs(tree.accesses(loop)) do
    if access.is_indirect then return end
  end
  local proposed = tree.nest({ { loop, width = 4 * lanes, lanes = lanes } }, loop.body)
  offer({
    name = "stream",
    cycles = loop.runs * cost.of_nest(search.machine, proposed, place.level) * WITH_THREADS,
    apply = function(script)
      script:comment(is_search and "Vectors pass over the stretches in which nothing is found."
        or "Partial results in each lane, and on threads when the loop is long.")
      script:step({}, "blas1", loop.handle)
    end,
  })
end
