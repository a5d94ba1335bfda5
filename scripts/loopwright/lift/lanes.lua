-- For code whose lanes are iterations of an outer loop, as in a filter that keeps a vector of sums
-- through its loop over taps: makes one loop over lanes around everything.

local code = require("loopwright.lift.code")

local GOAL = "take its lanes for iterations"

local lanes = {}

---@param statement Handle
---@return boolean
local function is_over_lanes(statement)
  return statement:kind() == "loop" and code.is_straight(statement)
end

---Leaves of a local array, in each iteration of a loop over lanes, only that lane.
---@param k Kernel
---@param declaration Handle
---@param loop Handle
local function make_private(k, declaration, loop)
  local rank = #declaration:extents()
  k:move(declaration, loop:body()[1])
  if rank > 1 then declaration:refuse(GOAL, "it is a tile") end
  if rank == 1 then
    local name = declaration:name()
    k:layout(declaration, "d -> 0", { shape = "1" })
    local scalar = k:unroll_buffer(declaration)[1]
    if scalar then k:try(k.combine, k, scalar, { name = name }) end
  end
end

---Makes one loop over lanes of a loop's body.
---@param k Kernel
---@param loop Handle
---@return Handle
local function gather(k, loop)
  for _, statement in ipairs(loop:body()) do
    if statement:exists() and statement:kind() == "assignment" then k:substitute(statement) end
  end
  local whole, declarations = nil, {}
  for _, statement in ipairs(loop:body()) do
    if statement:kind() == "declaration" then
      declarations[#declarations + 1] = statement
      if whole then k:move(statement, whole) end
    else
      if statement:kind() ~= "loop" then statement:refuse(GOAL, "it is no loop") end
      local own = is_over_lanes(statement) and statement or gather(k, statement)
      if own ~= statement then k:reorder(own, statement) end
      whole = whole and k:fuse(whole, own) or own
    end
  end
  if not whole then loop:refuse(GOAL, "it has none") end
  for _, declaration in ipairs(declarations) do
    if declaration:exists() then make_private(k, declaration, whole) end
  end
  return whole
end

---Whether its body declares an array, and has a loop that is not over lanes.
---@param loop Handle
---@return boolean
local function carries_a_vector(loop)
  local has_array, has_loop = false, false
  for _, statement in ipairs(loop:body()) do
    local kind = statement:kind()
    has_array = has_array or kind == "declaration" and statement:extents()[1] ~= nil
    has_loop = has_loop or kind == "loop" and not code.is_fixed(statement)
  end
  return has_array and has_loop
end

---Fuses each multiplication with the addition that takes it, where that is allowed.
---@param k Kernel
---@param loop Handle
local function contract(k, loop)
  for _, assignment in ipairs(code.within(loop:body(), "assignment")) do
    local _, value = assignment:sides()
    for side = 1, value.op == "+" and 2 or 0 do
      local product, other = value.parts[side], value.parts[3 - side]
      local fused = product.op == "*"
        and ("fma(%s, %s, %s)"):format(product.parts[1].text, product.parts[2].text, other.text)
      if fused and k:try(k.rewrite, k, assignment, "_", fused) then break end
    end
  end
end

---@param k Kernel
---@param loop Handle
local function join_tail(k, loop)
  local siblings, tail = loop:siblings(), nil
  for n, statement in ipairs(siblings) do
    if statement == loop then tail = siblings[n + 1] end
  end
  if not tail or tail:kind() ~= "loop" or k:try(k.join, k, loop, tail) then return end
  k:try(function()
    contract(k, tail)
    k:join(loop, tail)
  end)
end

---Whether the vectors ran along a loop inside it, so that it was only unrolled.
---@param loop Handle
---@param tuning Tuning
---@return boolean
local function has_vectors_inside(loop, tuning)
  for _, inner in ipairs(code.within(loop:body(), "loop")) do
    if code.is_fixed(inner) or tuning.outer[inner] then return true end
  end
  return false
end

---@param k Kernel
---@param tuning Tuning is told of each loop that has taken in lanes
---@return boolean is_changed
function lanes.lift_out(k, tuning)
  local all, is_changed = code.statements(k, "loop"), false
  for n = #all, 1, -1 do
    local loop = all[n]
    if loop:exists() and carries_a_vector(loop) then
      local is_done, count = k:try(function()
        local inner = gather(k, loop)
        local extent = inner:extent()
        code.collapse(k, loop, inner)
        return extent
      end)
      if is_done then
        tuning.unrolled[loop] = count
        tuning.outer[loop] = has_vectors_inside(loop, tuning) and "rows" or "lanes"
        is_changed = true
      end
    end
  end
  return is_changed
end

---@param k Kernel
---@param tuning Tuning
function lanes.join_tails(k, tuning)
  for _, loop in ipairs(code.statements(k, "loop")) do
    if loop:exists() and tuning.outer[loop] then join_tail(k, loop) end
  end
end

return lanes
