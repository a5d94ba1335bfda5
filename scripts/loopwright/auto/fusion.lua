-- Merges neighbouring nests that each pass over the same data, where the cache cannot hold it.

local traffic = require("loopwright.auto.traffic")
local tree = require("loopwright.auto.tree")

local CACHE, DEEPEST, WORTH = 2, 2, 1.12
-- The share of the kernel's time that a merge must save.
local PRICE = 0.05
-- The effort after which no more is tried.
local EFFORT = 2000

---@param search Search
---@param first Loop
---@param second Loop
---@return boolean
local function share_much(search, first, second)
  if math.max(tree.depth(first), tree.depth(second)) > DEEPEST then return false end
  local apart = traffic.footprint({ first }) + traffic.footprint({ second })
  local together = traffic.footprint({ first, second })
  return together > search.machine.caches[CACHE].bytes and apart > WORTH * together
end

---A local that only carried values from one nest to the next needs room for one iteration.
---@param script Script
---@param loop Handle
local function shrink_locals(script, loop)
  local written = {}
  for _, element in ipairs(loop:writes()) do written[element.buffer] = element.parts ~= nil end
  for _, sibling in ipairs(loop:siblings()) do
    if sibling:kind() == "declaration" and written[sibling:name()] then
      script:try(function() script:step({}, "store_at", script:selector(sibling), loop) end)
    end
  end
end

---@param script Script
---@param first Loop
---@param second Loop
---@param swaps boolean whether the second nest turns inside out first
---@return Handle
local function merge(script, first, second, swaps)
  local outer, inner = second.handle, second.loops[1] and second.loops[1].handle
  script:comment("One pass over the data serves both nests.")
  if swaps then
    script:step({}, "reorder", inner, outer)
    outer, inner = inner, outer
  end
  if inner and inner:name() == first.counter then
    script:step({}, "reindex", inner, first.counter, { name = first.counter .. "2" })
  end
  script:step({}, "fuse", first.handle, outer)
  shrink_locals(script, first.handle)
  return first.handle
end

---@param search Search
---@param place Place
---@param settled table<Handle, true> nests to leave as they are
return function(search, place, settled)
  local script, handles = search.script, search.script.k:loops()
  local current = handles[1]
  for n = 2, #handles do
    local is_open = not settled[current] and not settled[handles[n]] and search:effort() < EFFORT
    local first, second = is_open and search:read(current), is_open and search:read(handles[n])
    local is_merged = false
    if first and second and share_much(search, first, second) then
      local apart = search:estimate(current, place) + search:estimate(handles[n], place)
      for _, swaps in ipairs({ false, #tree.chain(second) == 2 or nil }) do
        local is_accepted, cycles = script:trial(function()
          return search:estimate(merge(script, first, second, swaps), place)
        end)
        is_merged = is_accepted and cycles * WORTH + PRICE * search.scale < apart
          and script:try(function() merge(script, first, second, swaps) end)
        if is_merged then break end
      end
    end
    if not is_merged then current = handles[n] end
  end
end
