-- The cycles that a nest spends in the core: the slowest of arithmetic, loads and stores, issue and
-- the chain from one iteration to the next, plus spills and the start of each loop.

local Machine = require("loopwright.auto.machine")
local traffic = require("loopwright.auto.traffic")
local tree = require("loopwright.auto.tree")

local cost = {}

local ISSUE_WIDTH, LOOP_START, MERGE_LANES = 4, 8, 10
-- Loops this short are unrolled by the compiler, or overlap with their next run.
local SHORT = 12
-- A walk down more rows than this defeats the prefetcher and the TLB.
local MANY_ROWS, ROW_STEP = 48, 1.5
local SCALAR_REGISTERS = 16

---@param access Access
---@param counter string
---@param iteration integer
---@return string
local function place_of(access, counter, iteration)
  local steps, key = access.steps[counter], access.group
  for d, at in ipairs(access.at) do
    key = key .. " " .. at + (steps and steps[d] * iteration or 0)
  end
  return key
end

---The cycles from the results of one iteration to those of the next.
---@param body (Loop|Statement)[]
---@param counter string
---@return number
function cost.recurrence(body, counter)
  body.recurrences = body.recurrences or {}
  if body.recurrences[counter] then return body.recurrences[counter] end
  local ready, longest = {}, 0
  local function time_of(term)
    if term.access then return ready[place_of(term.access, counter, 1)] or -math.huge end
    local time, operation = -math.huge, term.operation
    for _, part in ipairs(term.parts) do time = math.max(time, time_of(part)) end
    return time + (operation and Machine.latency(operation.op, operation.type) or 0)
  end
  for _, node in ipairs(body) do
    if node.written then ready[place_of(node.written, counter, 0)] = 0 end
  end
  local times = {}
  for _, node in ipairs(body) do
    if node.written then
      local place = place_of(node.written, counter, 1)
      ready[place] = time_of(node.value)
      times[#times + 1] = ready[place]
    end
  end
  for _, time in ipairs(times) do longest = math.max(longest, time) end
  body.recurrences[counter] = longest
  return longest
end

---How many copies of a value the loops that run side by side need.
---@param wide Loop[]
---@param follows table<string, any>? by counter; nil for all
---@return number copies
---@return Loop? vector the loop in whose lanes it varies
local function copies_of(wide, follows)
  local copies, vector = 1, nil
  for _, loop in ipairs(wide) do
    if not follows or follows[loop.counter] then
      copies, vector = copies * loop.width / (loop.lanes or 1), loop.lanes and loop or vector
    end
  end
  return copies, vector
end

---In loads or stores of whole aligned vectors.
---@param access Access
---@param vector Loop?
---@return number
local function moves_for(access, vector)
  if not vector or access.is_packed then return 1 end
  local stride = access.is_indirect and math.huge or tree.stride(access, vector.counter)
  if stride == 1 then return 1.5 end
  if math.abs(stride) <= 1 then return 2.5 end
  if stride == 2 then return 4 end
  -- Only 32-bit elements are gathered by an instruction; others go through memory, and stall.
  return vector.lanes * (access.is_indirect and (access.bytes == 4 and 1.5 or 8) or 3.5)
end

---@param machine Machine
---@param loop Loop
---@param wide Loop[]
---@return number iteration the cycles for the loop's own statements
---@return number start those before and after it
local function own_cycles(machine, loop, wide)
  local counter, is_innermost = loop.counter, not loop.loops[1]
  local all, in_lanes = copies_of(wide)
  local arithmetic, loads, stores, walks, others = 0, 0, 0, 0, 0
  local live, start, seen, type = 0, 0, {}, "f32"
  for _, node in ipairs(loop.body) do
    for _, operation in ipairs(node.operations or {}) do
      local is_fused = operation.is_fusable and machine.allowed.contract
      if not is_fused and (not operation.names or operation.names[counter]) then
        local copies, vector = copies_of(wide, operation.names)
        local each = machine:throughput(operation.op, operation.type, vector ~= nil)
        arithmetic = arithmetic + copies * each
        others = others + copies
      end
    end
    for _, access in ipairs(node.accesses or {}) do
      local key = access.is_write and "=" .. access.text or access.text
      local follows = access.rank > 0 and not access.is_indirect and access.steps or nil
      local copies, vector = copies_of(wide, follows)
      local is_steady = is_innermost and not access.steps[counter] and not access.is_indirect
      if access.is_write then type = access.type end
      -- A scalar costs a register only if it is read before it is written.
      local is_carried = access.is_write and seen[access.text]
      if seen[key] or (access.rank == 0 and not is_carried) then copies = 0 end
      if is_steady then
        if not seen[access.text] or access.rank == 0 then live = live + copies end
        local is_merged = access.is_write and in_lanes == loop
        start = start + copies * (is_merged and MERGE_LANES or moves_for(access, vector) / 2)
      elseif access.is_write then
        stores = stores + copies * moves_for(access, vector)
      elseif not seen["=" .. access.text] and access.rank > 0 then
        loads = loads + copies * moves_for(access, vector)
        local is_reused = vector and copies > 0 and copies < all
        if is_reused then live = live + (vector == loop and 1 or copies) end
      end
      local is_walk = not seen[access.group] and not access.is_packed and loop.trips > MANY_ROWS
      if is_walk and is_innermost and tree.stride(access, counter) == math.huge then
        walks = walks + ROW_STEP * (vector and moves_for(access, vector) > 4 and vector.lanes or 1)
      end
      seen[key], seen[access.group] = true, true
    end
  end
  local vector = in_lanes and target.vectors[type]
  local spills = math.max(live + 2 - (vector and vector.registers or SCALAR_REGISTERS), 0)
  loads, stores = loads + spills, stores + spills / 2
  local chain = is_innermost and cost.recurrence(loop.body, counter) or 0
  if loop.trips <= SHORT then chain = chain / 4 end
  local issue = (loads + stores + others + 2) / ISSUE_WIDTH
  local bound = math.max(arithmetic, loads / 2, stores, issue)
  -- No unit is ever quite busy all the time, so less work for the others still counts.
  return math.max(bound, chain) + walks + issue / 8, start
end

---@param machine Machine
---@param loop Loop
---@param wide Loop[]? those around it that run iterations side by side
---@return number cycles for one run, without the loops inside
---@return number passes through its body
---@return Loop[] wide inside it
function cost.of_loop(machine, loop, wide)
  wide = wide or {}
  local passes = loop.trips
  if loop.width then
    wide = { loop, table.unpack(wide) }
    -- What is left over takes part of a masked vector, or runs singly.
    local spare, trips = loop.width / 2, math.floor(loop.trips + 0.5)
    if math.abs(loop.trips - trips) < 1e-6 then
      spare = -trips % (loop.lanes or loop.width) + (trips % loop.width > 0 and loop.width / 4 or 0)
    end
    passes = (loop.trips + spare * math.min(loop.trips, 1)) / loop.width
  end
  local iteration, start = own_cycles(machine, loop, wide)
  if not (loop.is_fixed and loop.trips <= SHORT) then start = start + LOOP_START end
  return passes * iteration + start, passes, wide
end

---@param machine Machine
---@param loop Loop
---@param wide Loop[]?
---@return number cycles for one run
function cost.in_core(machine, loop, wide)
  local cycles, passes, inside = cost.of_loop(machine, loop, wide)
  for _, inner in ipairs(loop.loops) do
    cycles = cycles + passes * cost.in_core(machine, inner, inside)
  end
  return cycles
end

---@param machine Machine
---@param loop Loop
---@param level integer the nearest cache that is known to hold its data
---@return number cycles for one run
function cost.of_nest(machine, loop, level)
  return cost.in_core(machine, loop) + traffic.of_nest(machine, loop, level)
end

---What no schedule is likely to beat: all arithmetic in full vectors, and each byte fetched once.
---@param machine Machine
---@param loop Loop
---@param level integer
---@return number cycles for one run
function cost.ideal(machine, loop, level)
  local function arithmetic(node)
    local cycles = 0
    for _, operation in ipairs(node.operations or {}) do
      local vector = target.vectors[operation.type]
      if not (operation.is_fusable and machine.allowed.contract) then
        local each = machine:throughput(operation.op, operation.type, vector ~= nil)
        cycles = cycles + each / (vector and vector.lanes or 1)
      end
    end
    for _, inner in ipairs(node.body or {}) do cycles = cycles + arithmetic(inner) end
    return cycles * (node.trips or 1)
  end
  local cycles, moved = arithmetic(loop), select(2, traffic.footprint({ loop }))
  for n = 1, level - 1 do cycles = cycles + moved * machine.caches[n].miss * traffic.STREAMS end
  return cycles
end

---The lanes that `vectorize` will use for a loop; nil if the target lacks some type or function.
---@param machine Machine
---@param loop Loop
---@return integer?
function cost.lanes_for(machine, loop)
  local least = math.huge
  local function visit(node)
    for _, inner in ipairs(node.body or {}) do visit(inner) end
    for _, operation in ipairs(node.operations or {}) do
      if Machine.is_call(operation.op) and not machine.allowed.approximate then least = 0 end
    end
    for _, access in ipairs(node.accesses or {}) do
      local vector = target.vectors[access.type]
      if access.type ~= "bool" then least = math.min(least, vector and vector.lanes or 0) end
    end
  end
  visit(loop)
  return least > 1 and least < math.huge and least or nil
end

return cost
