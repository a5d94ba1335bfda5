-- Restructures loops whose iterations wait for each other.

local cost = require("loopwright.auto.cost")
local tree = require("loopwright.auto.tree")

local WAVE_ROWS, STEEPEST = 8, 3

---A loop that overwrites one element of a row which all its iterations read is independent before
---that element and after it.
---@param loop Loop
---@param place Place
---@param offer fun(proposal: Proposal)
local function around_pivot(loop, place, offer)
  local accesses = tree.accesses(loop)
  for _, written in ipairs(accesses) do
    local is_plain = written.is_write and written.subscripts[written.rank] == loop.counter
    for _, read in ipairs(is_plain and accesses or {}) do
      local is_steady = not read.steps[loop.counter] and not read.is_indirect
      if is_steady and read.buffer == written.buffer then
        local pivot = read.subscripts[read.rank]
        return offer({
          name = "pivot",
          apply = function(script, descend)
            script:comment("Only the iteration at '%s' can change '%s'.", pivot, read.text)
            local inside = { level = place.level, blocks = -1 }
            local before, rest = script:step({ "before", "pivot" }, "cut", loop.handle, pivot)
            if not (before and rest) then script:give_up("the loop misses it") end
            local at, after = script:step({ "pivot", "after" }, "cut", rest, pivot .. " + 1")
            return descend(before, inside) + descend(at, inside) + descend(after, inside)
          end,
        })
      end
    end
  end
end

---Where each element needs its neighbours above and to the left, a slanted line is independent.
---@param rows Loop
---@param columns Loop
---@param place Place
---@return Proposal
local function wavefront(rows, columns, place)
  local function apply(script, descend)
    script:comment("Each element waits for its neighbours, so a band of rows advances as a wave.")
    script:name(columns.handle)
    local height = script:choice("band", WAVE_ROWS, { 4, 6, 12, 16 })
    local bands, band = script:step({ "", "" }, "split", rows.handle, height)
    for slant = 1, STEEPEST do
      local is_free = script:try(function()
        script:step({}, "skew", columns.handle, band, slant)
        script:step({}, "reorder", columns.handle, band)
        script:require("reverse", band)
      end)
      if is_free then return descend(bands, { level = place.level, blocks = -1 }) end
    end
    script:give_up("no slant frees it")
  end
  return { name = "wavefront", apply = apply }
end

---@param _ Search
---@param loop Loop
---@param place Place
---@param offer fun(proposal: Proposal)
return function(_, loop, place, offer)
  local chain = tree.chain(loop)
  local last = chain[#chain]
  if last.loops[1] or place.blocks < 0 then return end
  if #chain == 1 then return around_pivot(loop, place, offer) end
  if #chain > 2 or cost.recurrence(last.body, last.counter) == 0 then return end
  for _, access in ipairs(tree.accesses(last)) do
    local follows_both = access.steps[loop.counter] and access.steps[last.counter]
    if access.is_write and not follows_both then return end
  end
  offer(wavefront(loop, last, place))
end
