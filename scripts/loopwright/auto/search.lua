-- Beam search over a nest. Rules propose ways to run a loop. Those that finish it are ranked by the
-- model; those that restructure it are tried, and ranked by the best that can be made of the loops
-- which they leave. The best few go through the checker, and the first that passes stays.

local cost = require("loopwright.auto.cost")
local traffic = require("loopwright.auto.traffic")
local tree = require("loopwright.auto.tree")

local FINISHING = {
  (require("loopwright.auto.rules.vectors")),
  (require("loopwright.auto.rules.stream")),
  (require("loopwright.auto.rules.indirect")),
  (require("loopwright.auto.rules.product")),
  (require("loopwright.auto.rules.time")),
}
local RESTRUCTURING = {
  (require("loopwright.auto.rules.pieces")),
  (require("loopwright.auto.rules.recurrences")),
}

---@class Place what the loops around a loop have decided
---@field level integer the nearest cache that holds its data
---@field blocks integer how many more times it may be cut into blocks; negative forbids more
---@field is_intricate boolean? its bounds make proofs slow, so its body is not to be copied
---@field is_cut boolean? it is already as perfect a nest as it can be

---@class Proposal
---@field name string unique among those for the loop
---@field family string? those of a family are accepted or refused together
---@field cycles number? in all runs of the loop; if nil, `apply` finds that out
---@field margin number? by how much it must beat a shorter script, since the model is rough
---@field price number? the share of the kernel's time that it must save, for its lines and proofs
---@field apply fun(script: Script, descend: Descent): number? gives cycles, unless they are known

---@alias Descent fun(loop: Handle?, place: Place): number

---@class Search
---@field script Script
---@field machine Machine
---@field sizes Values
---@field scale number the cycles of the whole kernel at best
---@field limit number the effort after which nothing more is restructured
---@field estimates table<string, table<string, number|false>> by loop and proposal
---@field nodes integer read so far
local Search = {}
Search.__index = Search

local BEAM = 8
local SHORTFALL = 1.1
-- Shares of the kernel's time below which a loop is left alone, and is not restructured.
local NEGLIGIBLE, MINOR = 0.01, 0.06
local NEAR_IDEAL = 1.15
-- From this effort on, steps must save so much more; and from the next, none is taken.
local TIRED, DEARER, SPENT = 3500, 8, 7000

---@param script Script
---@param machine Machine
---@param sizes Values
---@return Search
function Search.new(script, machine, sizes)
  return setmetatable({
    script = script, machine = machine, sizes = sizes, scale = 0, limit = 0, estimates = {},
    nodes = 0,
  }, Search)
end

---Counted, never timed, so that every run decides alike. A unit is roughly a millisecond.
---@return number
function Search:effort()
  local script = self.script
  local quick, slow = script.k:proofs()
  return quick / 12 + slow * 30 + script.steps / 2 + self.nodes * 2 - script.forgiven
end

---@param loop Handle
---@return Loop
function Search:read(loop)
  self.nodes = self.nodes + 1
  return tree.read(loop, tree.points_at(loop, self.sizes))
end

---Leaves the loop as it is, and goes on to those inside it.
---@param loop Loop
---@param place Place
---@return Proposal
function Search:keeping(loop, place)
  local misses, level = traffic.of_loop(self.machine, loop, place.level)
  local own = loop.runs * (misses + cost.of_loop(self.machine, loop))
  local inside = setmetatable({ level = level }, { __index = place })
  local function apply(script, descend)
    local cycles = own
    for _, inner in ipairs(loop.loops) do script:name(inner.handle) end
    for _, inner in ipairs(loop.loops) do cycles = cycles + descend(inner.handle, inside) end
    return cycles
  end
  return { name = "keep", apply = apply }
end

---@param proposal Proposal
---@param cycles number
---@return number
function Search:charge(proposal, cycles)
  local price = (proposal.price or 0) * (self:effort() > TIRED and DEARER or 1)
  return cycles * (proposal.margin or 1) + price * self.scale
end

---@param proposals Proposal[]
local function rank(proposals)
  table.sort(proposals, function(a, b)
    if a.cycles ~= b.cycles then return a.cycles < b.cycles end
    return a.name < b.name
  end)
end

---The proposals for a loop, best first. The first has passed a trial.
---@param loop Loop
---@param place Place
---@return Proposal[]
function Search:proposals(loop, place)
  local key = ("%d %d %s %.3g %.3g %s"):format(
    place.level, place.blocks, place.is_cut, loop.runs, loop.trips, loop.handle:text())
  self.estimates[key] = self.estimates[key] or {}
  local known = self.estimates[key]
  local function estimate(inner, at) return self:estimate(inner, at) end
  local function try(proposal)
    local name = proposal.family or proposal.name
    if known[name] == nil then
      local is_accepted, cycles =
        self.script:trial(function() return proposal.apply(self.script, estimate) end)
      known[name] = is_accepted and (cycles or 0)
    end
    return known[name]
  end

  local keeping = self:keeping(loop, place)
  keeping.cycles = try(keeping) or math.huge
  local all, best = { keeping }, keeping.cycles
  if best < NEGLIGIBLE * self.scale then return all end

  local finishing, families, width = {}, {}, 0
  for _, rule in ipairs(FINISHING) do
    rule(self, loop, place, function(proposal)
      proposal.cycles = self:charge(proposal, proposal.cycles)
      if proposal.cycles < keeping.cycles then finishing[#finishing + 1] = proposal end
    end)
  end
  rank(finishing)
  for _, proposal in ipairs(finishing) do
    local family = proposal.family or proposal.name
    if not families[family] and width < BEAM then
      families[family], width = true, width + 1
      if proposal.cycles >= best or try(proposal) then
        all[#all + 1], best = proposal, math.min(best, proposal.cycles)
      end
    end
  end

  local floor = math.max(
    MINOR * self.scale, NEAR_IDEAL * loop.runs * cost.ideal(self.machine, loop, place.level))
  for _, rule in ipairs(RESTRUCTURING) do
    rule(self, loop, place, function(proposal)
      local is_open = best > floor and self:effort() < self.limit
      local cycles = (is_open or known[proposal.name]) and try(proposal)
      if not cycles then return end
      proposal.cycles = self:charge(proposal, cycles)
      all[#all + 1], best = proposal, math.min(best, proposal.cycles)
    end)
  end
  rank(all)
  return all
end

---@param loop Handle?
---@param place Place
---@return number cycles under the best proposal
function Search:estimate(loop, place)
  if not (loop and loop:exists()) then return 0 end
  return self:proposals(self:read(loop), place)[1].cycles
end

---@param proposal Proposal
---@return number cycles
function Search:apply(proposal)
  local cycles = proposal.apply(self.script, function(inner, at) return self:commit(inner, at) end)
  return cycles and self:charge(proposal, cycles) or proposal.cycles
end

---Schedules a loop.
---@param loop Handle?
---@param place Place
---@return number cycles
function Search:commit(loop, place)
  if not (loop and loop:exists()) then return 0 end
  if self:effort() > SPENT then
    local plain = self:read(loop)
    return plain.runs * cost.of_nest(self.machine, plain, place.level)
  end
  local proposals = self:proposals(self:read(loop), place)
  for n, proposal in ipairs(proposals) do
    local is_accepted, cycles = self.script:try(function()
      local cycles = self:apply(proposal)
      -- A restructuring is not worth keeping if the steps that it prepared for were refused.
      local rival = proposal.name ~= "keep" and proposals[n + 1]
      if rival and cycles > SHORTFALL * rival.cycles then self.script:give_up("it fell short") end
      return cycles
    end)
    if is_accepted then return cycles end
  end
  return math.huge
end

return Search
