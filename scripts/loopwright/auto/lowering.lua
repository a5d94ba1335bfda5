-- Puts one loop into lanes, with the steps that must come before `vectorize`.

local Machine = require("loopwright.auto.machine")
local apply_identities = require("loopwright.auto.identities")
local cost = require("loopwright.auto.cost")
local library = require("loopwright.nest")
local tree = require("loopwright.auto.tree")

local lowering = {}

-- Half vectors side by side: with a reduction, and without.
local HALF_SUMS, HALF_COPIES = 4, 16

---Whether an innermost loop only copies a row, for which a compiler calls `memcpy`.
---@param counter string
---@param body Statement[]
---@return boolean
function lowering.is_copy(counter, body)
  local written = #body == 1 and body[1].written
  local source = written and body[1].value.access
  return written and source and source.type == written.type and source.buffer ~= written.buffer
    and tree.stride(written, counter) == 1 and tree.stride(source, counter) == 1 or false
end

---Where a vector is a whole cache line, each load that is out of step with the others straddles
---two. That sets the pace of a short body on data in the near caches; half vectors straddle less.
---@param machine Machine
---@param loop Loop
---@param place Place
---@return boolean
local function straddles(machine, loop, place)
  local rows, astray, operations, last = 0, 0, 0, nil
  if loop.loops[1] or loop.has_branch or place.level > 2 or place.is_intricate then return false end
  for _, statement in ipairs(loop.body) do operations = operations + #statement.operations end
  local accesses = tree.accesses(loop)
  for _, access in ipairs(accesses) do last = access.steps[loop.counter] and access or last end
  for _, access in ipairs(accesses) do
    local stride = tree.stride(access, loop.counter)
    if stride ~= 0 then
      local fills_line = cost.lanes_for(machine, loop) * access.bytes == Machine.LINE
      if math.abs(stride) ~= 1 or access.rank > 1 or not fills_line then return false end
      if not Machine.is_float(access.type) then return false end
      rows = rows + (access.is_write and 0 or 1)
      if stride < 0 or access.at[1] ~= last.at[1] then astray = astray + 1 end
    end
  end
  return astray > 0 and 2 * astray >= rows and 2 * astray >= operations
end

---@param script Script
---@param loop Handle
---@param lanes integer
local function in_halves(script, loop, lanes)
  script:comment("Whole vectors would straddle two cache lines at most loads.")
  local is_sum = library.totals(loop)[1] ~= nil
  script:step({}, "vectorize", loop, { lanes = lanes // 2, vectors = is_sum and HALF_SUMS or nil })
  if is_sum then return end
  script:step({}, "interleave", loop, script:choice("copies", HALF_COPIES, { 2, 4, 8 }))
end

---@param loop Loop
---@param counter string
---@return boolean
function lowering.is_clamped(loop, counter)
  for _, access in ipairs(tree.accesses(loop)) do
    local last = access.subscripts[access.rank]
    if access.steps[counter] and not access.is_indirect and last:find("%f[%w_]m[ia][nx]%(") then
      return true
    end
  end
  return false
end

---Whether a loop sums into one element of an array of which it reads others.
---@param nest Loop
---@param counter string
---@return boolean
local function sums_in_place(nest, counter)
  local accesses = tree.accesses(nest)
  for _, sum in ipairs(accesses) do
    for _, other in ipairs(sum.is_write and not sum.steps[counter] and accesses or {}) do
      if other.buffer == sum.buffer and other.text ~= sum.text then return true end
    end
  end
  return false
end

---Whether the target could store what a loop writes: it scatters only 32-bit elements.
---@param nest Loop
---@param counter string
---@return boolean
function lowering.can_store(nest, counter)
  for _, access in ipairs(tree.accesses(nest)) do
    local stride = access.is_write and tree.stride(access, counter) or 1
    if (stride < 0 or stride > 2) and access.bytes ~= 4 then return false end
  end
  return true
end

---In a trial, only asks whether the order of the iterations matters.
---@param script Script
---@param loop Handle?
---@param vectors integer
function lowering.vectorize(script, loop, vectors)
  if not loop then return end
  if script.is_trial then return script:require("reverse", loop) end
  local count = script:choice("vectors", vectors, { 1, 2, 4 })
  local is_said = vectors > 1 or script.with_choices
  script:step({}, "vectorize", loop, is_said and { vectors = count } or nil)
end

---@param nest Loop
---@param counter string
---@return string[] buffers those used backwards, or at half or twice their density
local function shuffled_in(nest, counter)
  local buffers = {}
  for _, access in ipairs(tree.accesses(nest)) do
    local stride = tree.stride(access, counter)
    if stride ~= 0 and stride ~= 1 and math.abs(stride) <= 2 then
      buffers[#buffers + 1] = access.buffer
    end
  end
  return buffers
end

---Whether vectorized code still fetches from one of some buffers lane by lane.
---@param statement Handle
---@param buffers string[]
---@return boolean
local function is_piecemeal(statement, buffers)
  for _, inner in ipairs(statement:body()) do
    if is_piecemeal(inner, buffers) then return true end
  end
  for _, buffer in ipairs(statement:kind() == "assignment" and buffers or {}) do
    if library.uses(statement, buffer) then return true end
  end
  return false
end

---@param script Script
---@param machine Machine
---@param nest Loop
---@param loop Loop
---@param vectors integer
---@param place Place
function lowering.vectorize_alone(script, machine, nest, loop, vectors, place)
  local handle = loop.handle
  if lowering.is_clamped(nest, loop.counter) then
    script:comment("Away from the edges, no subscript needs its clamp.")
    handle = script:step({ "interior" }, "peel_edges", handle)
  end
  if script.is_trial then return lowering.vectorize(script, handle, vectors) end
  if sums_in_place(nest, loop.counter) then
    script:try(function()
      if not script:step({}, "hold_sums", handle)[1] then script:give_up("none can be held") end
    end)
  end
  if machine.allowed.approximate then apply_identities(script, handle) end
  local shuffled, lanes = shuffled_in(nest, loop.counter), cost.lanes_for(machine, nest)
  local whole = handle
  local is_halved = straddles(machine, loop, place)
  -- A tail of such rows would be put together lane by lane, which is slower than a plain loop.
  if shuffled[1] and vectors == 1 and not is_halved and not library.totals(handle)[1] then
    handle, whole = script:step({ "", "" }, "split", handle, lanes, { tail = "cut" })
  elseif (shuffled[1] or is_halved) and not handle:has_loaded_extent() then
    local width = is_halved and lanes // 2 or lanes
    local index = ("_first + (%s) / %d * %d"):format(handle:extent(), width, width)
    script:step({}, "cut", handle, index)
  end
  if is_halved and script:try(function() in_halves(script, handle, lanes) end) then return end
  lowering.vectorize(script, whole, vectors)
  if not shuffled[1] and handle:exists() then
    script.vector_loops[handle] = vectors * lanes
  end
  if shuffled[1] and handle:exists() and is_piecemeal(handle, shuffled) then
    script:give_up("the target cannot load such rows, and the compiler may do better")
  end
end

return lowering
