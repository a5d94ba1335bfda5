-- Hand-tuned code back to plain loops. Each step here is a guess that a primitive proves or refuses.

local accumulators = require("loopwright.lift.accumulators")
local code = require("loopwright.lift.code")
local loops = require("loopwright.lift.loops")
local runs = require("loopwright.lift.runs")

---@class Tuning what lifting took out of a kernel
---@field register integer the bytes in the source's widest vector; 0 if it has none
---@field unrolled table<Handle, integer> for a loop, how many of its iterations the source did at once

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

---Turns intrinsics and hand unrolling back into the loops that they stand for, as far as that is
---proved. It never refuses.
---@param k Kernel
---@return Tuning
return function(k)
  local tuning = { register = register_size(k), unrolled = {} }
  loops.resolve_bounds(k)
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
  runs.remove_unread(k)
  return tuning
end
