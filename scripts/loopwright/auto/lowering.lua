-- Puts one loop into lanes, with the steps that must come before `vectorize`.

local Machine = require("loopwright.auto.machine")
local apply_identities = require("loopwright.auto.identities")
local cost = require("loopwright.auto.cost")
local library = require("loopwright.nest")
local tree = require("loopwright.auto.tree")

local lowering = {}

---Whether a compiler does as well with an innermost loop. It calls `memcpy` for a copy. And where a
---vector is a whole cache line, every load of a neighbour straddles two, so narrower ones win.
---@param counter string
---@param body Statement[]
---@param place Place
---@return boolean
function lowering.suits_compiler(counter, body, place)
  local statement = #body == 1 and body[1].written and body[1]
  if not statement then return false end
  local written, neighbours = statement.written, 0
  for _, access in ipairs(statement.accesses) do
    local is_plain = tree.stride(access, counter) == 1 and access.type == written.type
    if not is_plain or (access.buffer == written.buffer and access ~= written) then return false end
    if access.at[access.rank] ~= written.at[written.rank] then neighbours = neighbours + 1 end
  end
  if statement.value.access then return true end
  local vector = target.vectors[written.type]
  return place.level <= 2 and not place.is_intricate and written.rank == 1
    and vector.lanes * written.bytes == Machine.LINE and Machine.is_float(written.type)
    and neighbours >= 2 and 2 * neighbours > #statement.operations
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
function lowering.vectorize_alone(script, machine, nest, loop, vectors)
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
  -- A tail of such rows would be put together lane by lane, which is slower than a plain loop.
  if shuffled[1] and vectors == 1 and not library.totals(handle)[1] then
    handle, whole = script:step({ "", "" }, "split", handle, lanes, { tail = "cut" })
  elseif shuffled[1] and not handle:has_loaded_extent() then
    local place = ("_first + (%s) / %d * %d"):format(handle:extent(), lanes, lanes)
    script:step({}, "cut", handle, place)
  end
  lowering.vectorize(script, whole, vectors)
  if not shuffled[1] and handle:exists() then
    script.vector_loops[handle] = vectors * lanes
  end
  if shuffled[1] and handle:exists() and is_piecemeal(handle, shuffled) then
    script:give_up("the target cannot load such rows, and the compiler may do better")
  end
end

return lowering
