-- Finishes a loop over compressed rows that picks elements from a table too large for the cache.

local cost = require("loopwright.auto.cost")
local tree = require("loopwright.auto.tree")

local CACHE, DISTANCE = 2, 48
-- The model does not know where such accesses fall. Asking ahead is taken to save this share.
local SAVED = 0.3

---@param search Search
---@param loop Loop
---@param place Place
---@param offer fun(proposal: Proposal)
return function(search, loop, place, offer)
  if loop.loops[1] or not loop.handle:has_loaded_extent() then return end
  for _, access in ipairs(tree.accesses(loop)) do
    -- The table is taken to have an element for each row.
    local is_large = loop.runs * access.bytes > search.machine.caches[CACHE].bytes
    if access.is_indirect and access.steps[loop.counter] and is_large then
      return offer({
        name = "prefetch",
        cycles = loop.runs * cost.of_nest(search.machine, loop, place.level) * (1 - SAVED),
        apply = function(script)
          script:comment("Elements of '%s' are asked for before they are needed.", access.buffer)
          local distance = script:choice("distance", DISTANCE, { 8, 16, 32, 64, 128 })
          script:step({}, "prefetch_ahead", loop.handle, access.buffer, distance)
        end,
      })
    end
  end
end
