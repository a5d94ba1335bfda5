-- `loopwright auto`: schedules each nest of a kernel, and writes down how.

local Machine = require("loopwright.auto.machine")
local Script = require("loopwright.auto.script")
local Search = require("loopwright.auto.search")
local cost = require("loopwright.auto.cost")
local fuse_nests = require("loopwright.auto.fusion")
local listing = require("loopwright.auto.listing")
local stages = require("loopwright.auto.stages")
local threads = require("loopwright.auto.threads")
local traffic = require("loopwright.auto.traffic")
local tree = require("loopwright.auto.tree")

---@class Request
---@field kernel string
---@field allowed string[]
---@field sizes Values
---@field with_choices boolean
---@field ambition string "none", or a key of `BLOCKS`; only "full" fuses, or touches indirect nests

-- For the sizes that were not given, by the most subscripts that an array has.
local USUAL_SIZE = { 1 << 18, 1024, 256, 64 }
-- The effort, in the units of `Search:effort`, after which the search only finishes what it has.
local EFFORT, ADVICE_EFFORT, SECOND_THOUGHTS = 2500, 300, 1000
local WORTH_ADVISING = 1.15
local MOST_STRUCTURES = 3
local PREPARING = { privatize = true, to_min_max = true }
-- As in `Place`.
local BLOCKS = { full = 2, unblocked = 0, plain = -1 }

---@param k Kernel
---@param given Values
---@return Values
local function sizes_for(k, given)
  local rank, sizes = 1, {}
  for _, loop in ipairs(k:loops()) do
    for _, elements in ipairs({ loop:reads(), loop:writes() }) do
      for _, element in ipairs(elements) do
        local moving = 0
        for _, part in ipairs(element.parts or {}) do moving = moving + math.min(#part.loops, 1) end
        rank = math.max(rank, moving)
      end
    end
  end
  for name, value in pairs(given) do sizes[name] = value + 0.0 end
  local usual = USUAL_SIZE[math.min(rank, #USUAL_SIZE)] + 0.0
  return setmetatable(sizes, { __index = function() return usual end })
end

---@param loop Loop
---@return boolean
local function is_indirect(loop)
  for _, access in ipairs(tree.accesses(loop)) do
    if access.is_indirect then return true end
  end
  return false
end

---Schedules a nest, threads included.
---@param search Search
---@param request Request
---@param schedule fun(): number
---@param nest Handle
---@return number cycles
local function finish(search, request, nest, schedule)
  local k, others, made = search.script.k, {}, {}
  for _, loop in ipairs(k:loops()) do others[loop] = loop ~= nest end
  local cycles = schedule()
  for _, loop in ipairs(k:loops()) do made[#made + 1] = not others[loop] and loop or nil end
  if search.script.row_loops[nest] then stages.prefetch(search, search.script.row_loops[nest]) end
  threads(search, made, request.sizes)
  return cycles
end

---Writes the best structure of a nest and its runners-up as the branches of a choice.
---@param search Search
---@param request Request
---@param nest Handle
---@param place Place
local function offer_structures(search, request, nest, place)
  local script, prefix = search.script, search.script.prefix
  local branches, proposals = {}, search:proposals(search:read(nest), place)
  for n = 2, math.min(#proposals, MOST_STRUCTURES) do
    script.prefix = ("%s.%d"):format(prefix, n)
    local is_close = proposals[n].cycles < 2 * proposals[1].cycles
    local is_accepted, _, lines = script:try(function()
      if not is_close then script:give_up("it is far behind") end
      finish(search, request, nest, function() return search:apply(proposals[n]) end)
    end, true)
    if is_accepted then branches[#branches + 1] = lines end
  end
  script.prefix = prefix
  local numbers = { 1 }
  for n = 1, #branches do numbers[n + 1] = n + 1 end
  local choice = ("choose(%q, { %s })"):format(script:scope(), table.concat(numbers, ", "))
  script:add({ text = branches[1] and ("if %s == 1 then"):format(choice) or "do", indent = 1 })
  finish(search, request, nest, function() return search:commit(nest, place) end)
  for n, lines in ipairs(branches) do
    local test = n < #branches and ("elseif %s == %d then"):format(choice, n + 1) or "else"
    script:add({ text = test, indent = 0 })
    for _, line in ipairs(lines) do script:add(line) end
  end
  script:add({ text = "end", indent = -1 })
end

---@param search Search
---@param request Request
---@param nest Handle
---@param place Place
---@param is_alone boolean
local function schedule_nest(search, request, nest, place, is_alone)
  local script = search.script
  script:try(function()
    local steps = #script.lines
    if not is_alone then script:add({ text = "" }) end
    if request.with_choices then
      offer_structures(search, request, nest, place)
    else
      if not is_alone then script:add({ text = "do", indent = 1 }) end
      finish(search, request, nest, function() return search:commit(nest, place) end)
      if not is_alone then script:add({ text = "end", indent = -1 }) end
    end
    for n = steps + 1, #script.lines do
      if script.lines[n].method then return end
    end
    script:give_up("nothing helps")
  end)
end

---@class Nest
---@field handle Handle
---@field place Place
---@field ideal number cycles

---Frees locals and fuses nests, and lists the nests that are then to be scheduled.
---@param search Search
---@param request Request
---@return Nest[]
local function prepare(search, request)
  local script, machine, k = search.script, search.machine, search.script.k
  local loops, nests, is_full = {}, {}, request.ambition == "full"
  for _, handle in ipairs(k:loops()) do script:name(handle) end
  for _, handle in ipairs(k:loops()) do
    script:try(function()
      script:comment("Locals that carry nothing between iterations move into their loops.")
      if script:step({}, "privatize", handle) == 0 then script:give_up("there are none") end
    end)
    script:try(function()
      script:comment("As `min` or `max`, a comparison can be reordered.")
      if script:step({}, "to_min_max", handle) == 0 then script:give_up("there are none") end
    end)
  end
  local fused = is_full and stages.fuse(search, script.is_rival) or {}
  for _, handle in ipairs(k:loops()) do
    script:name(handle)
    loops[#loops + 1] = search:read(handle)
  end
  local level = traffic.level_for(machine, traffic.footprint(loops))
  for _, loop in ipairs(loops) do
    search.scale = search.scale + loop.runs * cost.ideal(machine, loop, level) + 1
  end
  search.limit = EFFORT
  if is_full then fuse_nests(search, { level = level, blocks = BLOCKS.full }, fused) end
  for _, handle in ipairs(k:loops()) do
    local loop = search:read(handle)
    local blocks = fused[handle] and BLOCKS.plain or BLOCKS[request.ambition]
    local place = { level = level, blocks = blocks }
    if is_full or not is_indirect(loop) then
      local ideal = loop.runs * cost.ideal(machine, loop, level) + 1
      nests[#nests + 1] = { handle = handle, place = place, ideal = ideal }
    end
  end
  return nests
end

---The cycles of all nests under their best proposals. The search remembers what it finds.
---@param search Search
---@param nests Nest[]
---@param effort number the most to spend on restructuring
---@return number
local function explore(search, nests, effort)
  local cycles, remaining, limit = 0, 0, search:effort() + effort
  for _, nest in ipairs(nests) do remaining = remaining + nest.ideal end
  for n, nest in ipairs(nests) do
    local share = math.max(nest.ideal / remaining, 1 / (#nests - n + 1))
    search.limit = search:effort() + (limit - search:effort()) * share
    cycles, remaining = cycles + search:estimate(nest.handle, nest.place), remaining - nest.ideal
  end
  return cycles
end

---The opt-ins that the model expects to pay.
---@param search Search
---@param nests Nest[]
---@param cycles number without them
---@return string[]
local function advise(search, nests, cycles)
  local script, paying, operations = search.script, {}, {}
  local function visit(node)
    for _, inner in ipairs(node.body or {}) do visit(inner) end
    for _, operation in ipairs(node.operations or {}) do
      if Machine.is_float(operation.type) then
        operations.reassociate = true
        operations.contract = operations.contract or operation.is_fusable
        operations.approximate = operations.approximate or Machine.is_call(operation.op)
      end
    end
  end
  for _, nest in ipairs(nests) do visit(search:read(nest.handle)) end
  for _, opt_in in ipairs({ "contract", "reassociate", "approximate" }) do
    if operations[opt_in] and not search.machine.allowed[opt_in] then
      local allowed = setmetatable({ [opt_in] = true }, { __index = search.machine.allowed })
      local other = Search.new(script, Machine.new(script.k, allowed), search.sizes)
      other.scale = search.scale
      local _, fewer = script:trial(function()
        script:step({}, "allow", opt_in)
        return explore(other, nests, ADVICE_EFFORT)
      end)
      if type(fewer) == "number" and fewer * WORTH_ADVISING < cycles then
        paying[#paying + 1] = opt_in
      end
    end
  end
  return paying
end

---@param search Search
---@param request Request
---@return string[] paying further opt-ins
local function schedule_kernel(search, request)
  local nests = prepare(search, request)
  local paying = advise(search, nests, explore(search, nests, EFFORT))
  search.limit = search:effort() + SECOND_THOUGHTS
  for n, nest in ipairs(nests) do
    search.script.prefix, search.script.choices = "nest" .. n, 0
    schedule_nest(search, request, nest.handle, nest.place, #nests == 1)
  end
  return paying
end

---Stages that are fused another way leave other nests, so that runner-up is a whole schedule.
---@param search Search
---@param request Request
---@return Line[]?
local function rival_schedule(search, request)
  local script = search.script
  local other = Search.new(script, search.machine, search.sizes)
  if not (request.with_choices and request.ambition == "full" and stages.has_rival(other)) then
    return nil
  end
  script.is_rival = true
  local is_accepted, _, lines = script:try(function() schedule_kernel(other, request) end, true)
  script.is_rival, script.choices, script.vector_loops, script.row_loops = false, 0, {}, {}
  script.forgiven = search:effort()
  return is_accepted and lines or nil
end

---@param request Request
---@return string
local function heading(request)
  local sizes = {}
  for name, value in pairs(request.sizes) do
    sizes[#sizes + 1] = ("%s = %.15g"):format(name, value)
  end
  return ("Written by `loopwright auto` for %s%s. It is right for any sizes."):format(
    target.name, sizes[1] and ", with " .. table.concat(sizes, ", ") or "")
end

---@param request Request
---@return string text a line of the opt-ins that would pay, and then the script
return function(request)
  local k, allowed = kernel(request.kernel), {}
  local script = Script.new(k, request.with_choices)
  script:comment("%s", heading(request))
  script:add({ text = ("local k = kernel(%q)"):format(request.kernel) })
  for _, opt_in in ipairs(request.allowed) do allowed[opt_in] = true end
  if request.allowed[1] then script:step({}, "allow", table.unpack(request.allowed)) end

  local search = Search.new(script, Machine.new(k, allowed), sizes_for(k, request.sizes))
  local opening = #script.lines
  local paying = {}
  local helps = request.ambition ~= "none" and script:try(function()
    local rival = rival_schedule(search, request)
    if rival then script:add({ text = 'if choose("stages", { 1, 2 }) == 1 then', indent = 1 }) end
    paying = schedule_kernel(search, request)
    if rival then
      script:add({ text = "else", indent = 0 })
      for _, line in ipairs(rival) do script:add(line) end
      script:add({ text = "end", indent = -1 })
    end
    for n = opening + 1, #script.lines do
      local method = script.lines[n].method
      if method and not PREPARING[method] then return end
    end
    script:give_up("nothing helps")
  end)
  if not helps then script:comment("Nothing was found that would speed it up.") end
  for _, opt_in in ipairs(paying) do
    table.insert(script.lines, opening + 1, {
      comment = ("`--allow %s` would pay, and may change the result."):format(opt_in),
    })
  end
  return table.concat(paying, " ") .. "\n" .. listing(script.lines)
end
