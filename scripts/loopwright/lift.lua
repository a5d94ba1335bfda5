-- Hand-tuned code back to plain loops. Each step is a guess that a primitive proves or refuses.

local accumulators = require("loopwright.lift.accumulators")
local code = require("loopwright.lift.code")
local lanes = require("loopwright.lift.lanes")
local loops = require("loopwright.lift.loops")
local runs = require("loopwright.lift.runs")

---@class Tuning what lifting took out of a kernel
---@field register integer the bytes in the source's widest vector; 0 if it has none
---@field unrolled table<Handle, integer> how many of a loop's iterations the source did at once
---@field outer table<Handle, "lanes"|"rows"> what those were, if it has loops inside

---The bytes that the longest loop over lanes fills.
---@param k Kernel
---@return integer
local function register_size(k)
  local most = 0
  for _, loop in ipairs(code.statements(k, "loop")) do
    local body = loop:body()
    if #body == 1 and body[1]:kind() == "assignment" and code.is_straight(loop) then
      local size = loop:extent() * code.bytes(body[1]:sides().type)
      if size <= 64 and size & (size - 1) == 0 then most = math.max(most, size) end
    end
  end
  return most >= 8 and most or 0
end

---@param k Kernel
---@param register integer
---@param merges_first boolean whether to look for partial results before anything is rerolled
---@return Tuning
local function normalise(k, register, merges_first)
  local tuning = { register = register, unrolled = {}, outer = {} }
  if merges_first then accumulators.combine(k) end
  runs.roll(k, code.is_straight, true)
  runs.roll(k, code.is_fixed, false)
  loops.flatten(k, tuning)
  local is_changed = accumulators.combine(k)
  if accumulators.stack(k) or is_changed then
    runs.roll(k, code.is_fixed, false)
    loops.flatten(k, tuning)
  end
  loops.drop_entry_tests(k)
  loops.absorb_tails(k)
  runs.roll(k, code.is_fixed, false)
  loops.flatten(k, tuning)
  if lanes.lift_out(k, tuning) then
    loops.flatten(k, tuning)
    loops.absorb_tails(k)
    lanes.join_tails(k, tuning)
  end
  runs.remove_unread(k)
  return tuning
end

---Rerolling may repeat a horizontal sum in a branch, after which its parts cannot be merged.
---The sign of that is a branch which reads a local array from before it.
---@param k Kernel
---@return Handle?
local function unmerged_branch(k)
  for _, branch in ipairs(code.statements(k, "if")) do
    for _, read in ipairs(branch:reads()) do
      if read.parts and code.declaration(branch, read.buffer) then return branch end
    end
  end
end

---Turns intrinsics and hand unrolling back into the loops that they stand for, as far as that is
---proved. It never refuses.
---@param k Kernel
---@return Tuning
return function(k)
  local register = register_size(k)
  loops.resolve_bounds(k)
  if register > 0 then
    loops.remove_empty(k)
    loops.peel_masked(k)
  end
  local tuning
  local is_done = k:try(function()
    tuning = normalise(k, register, false)
    local branch = unmerged_branch(k)
    if branch then branch:refuse("keep this", "the other order may do better") end
  end)
  if not is_done then tuning = normalise(k, register, true) end
  if register > 0 then loops.rename_lanes(k) end
  return tuning
end
