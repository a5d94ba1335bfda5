-- Puts back, for `target`, the vectors, accumulators and unrolling that lifting took out.

local code = require("loopwright.lift.code")
local nest = require("loopwright.nest")

local MOST_VECTORS = 8

local retarget = {}

---@class Step a call of an operator
---@field operator string
---@field loop Handle
---@field option string?
---@field count integer? the option's value, or without one the second argument

---How many vectors of the source one of its iterations filled with the widest element.
---@param loop Handle
---@param tuning Tuning
---@return integer
local function count_vectors(loop, tuning)
  local widest = 1
  for _, elements in ipairs({ loop:reads(), loop:writes() }) do
    for _, element in ipairs(elements) do
      if nest.varies(element, loop) then widest = math.max(widest, code.bytes(element.type)) end
    end
  end
  local count = (tuning.unrolled[loop] or 1) * widest // math.max(tuning.register, widest)
  return math.max(1, math.min(count, MOST_VECTORS))
end

---Whether a loop with a constant trip count computes at least one whole vector.
---@param loop Handle
---@return boolean
local function fills_a_vector(loop)
  local written = loop:writes()[1]
  local vector = written and target.vectors[written.type]
  return vector ~= nil and loop:reads()[1] ~= nil and loop:extent() >= vector.lanes
end

---Whether it holds only nests with constant trip counts, which add to a local array.
---@param loop Handle
---@return boolean
local function has_tile(loop)
  local has_nest = false
  for _, statement in ipairs(loop:body()) do
    if not code.is_fixed(statement) then return false end
    has_nest = has_nest or statement:kind() == "loop"
  end
  for _, written in ipairs(has_nest and loop:writes() or {}) do
    local is_steady = written.parts and not nest.varies(written, loop)
    if is_steady and code.declaration(loop, written.buffer) then return true end
  end
  return false
end

---The steps that are worth trying, in order.
---@param k Kernel
---@param tuning Tuning
---@return Step[]
local function candidates(k, tuning)
  local tiles, others, jams = {}, {}, {}
  for _, loop in ipairs(next(target.vectors) and code.statements(k, "loop") or {}) do
    local count, unrolled = loop:extent(), tuning.unrolled[loop]
    if tuning.outer[loop] == "rows" then
      table.insert(jams, 1, { operator = "unroll_and_jam", loop = loop, count = unrolled })
    elseif tuning.outer[loop] then
      local vectors = count_vectors(loop, tuning)
      tiles[#tiles + 1] = { operator = "vectorize", loop = loop }
      if vectors > 1 then
        tiles[#tiles + 1] = { operator = "unroll_and_jam", loop = loop, count = vectors }
      end
    elseif has_tile(loop) then
      tiles[#tiles + 1] = { operator = "vectorize_tile", loop = loop }
      if unrolled then
        tiles[#tiles + 1] = { operator = "unroll", loop = loop, option = "hint", count = unrolled }
      end
    elseif nest.innermost(loop)[1] == loop then
      local vectors = count_vectors(loop, tuning)
      local is_fixed = math.type(count) == "integer"
      if is_fixed and fills_a_vector(loop) or not is_fixed and unrolled then
        local step = { operator = "vectorize", loop = loop }
        if vectors > 1 then step.option, step.count = "vectors", vectors end
        others[#others + 1] = step
      end
    end
  end
  table.move(others, 1, #others, #tiles + 1, tiles)
  return table.move(jams, 1, #jams, #tiles + 1, tiles)
end

---Takes each step that is proved, and says which loop over vectors stays scalar.
---@param k Kernel
---@param tuning Tuning
---@return Step[] taken
local function take_steps(k, tuning)
  local taken = {}
  for _, step in ipairs(candidates(k, tuning)) do
    if step.loop:exists() then
      local name, is_main = step.loop:name(), math.type((step.loop:extent())) ~= "integer"
      local options = step.option and { [step.option] = step.count } or step.count
      local is_done, message = k:try(k[step.operator], k, step.loop, options)
      if is_done then
        taken[#taken + 1] = step
      elseif is_main and step.operator:find("^vectorize") then
        print(("note: the loop '%s' stays scalar: %s"):format(name, message))
      end
    end
  end
  return taken
end

---Lifts a kernel, and vectorizes it for `target` with as many accumulators and as much unrolling as
---it had. A loop that the target has no instructions for stays plain, with a note.
---@param k Kernel
function retarget.apply(k) take_steps(k, k:lift()) end

---For each loop, the text that names it, and a variable for it.
---@param k Kernel
---@return table<Handle, string> selectors
---@return table<Handle, string> variables
local function name_loops(k)
  local selectors, variables = {}, {}
  for _, loop in ipairs(code.statements(k, "loop")) do
    local name, namesakes = loop:name(), {}
    for _, other in ipairs(k:find_all(name)) do
      namesakes[#namesakes + 1] = other:kind() == "loop" and other or nil
    end
    for n, other in ipairs(namesakes) do
      selectors[other] = ("%q"):format(#namesakes > 1 and name .. "#" .. n or name)
      variables[other] = ("%s_loop%s"):format(name, #namesakes > 1 and n or "")
    end
  end
  return selectors, variables
end

---The same steps as the lines of a script, for a kernel that has been lifted. It stays as it is.
---@param k Kernel
---@param tuning Tuning from `k:lift()`
---@return string
function retarget.schedule(k, tuning)
  local selectors, variables = name_loops(k)
  local taken, somewhere = {}, k:loops()[1]
  if not somewhere then return "" end
  k:try(function()
    taken = take_steps(k, tuning)
    code.regions(k)[1][1]:refuse("keep these steps", "they were only tried")
  end)
  local declarations, calls, is_declared = {}, {}, {}
  for _, step in ipairs(taken) do
    -- Steps make and remove loops, so those of later steps are looked up before the first.
    local loop = step.loop == taken[1].loop and selectors[step.loop] or variables[step.loop]
    if loop == variables[step.loop] and not is_declared[loop] then
      table.insert(declarations, ("local %s = k:loop(%s)\n"):format(loop, selectors[step.loop]))
      is_declared[loop] = true
    end
    local options = step.option and (", { %s = %d }"):format(step.option, step.count)
      or step.count and ", " .. step.count
      or ""
    calls[#calls + 1] = ("k:%s(%s%s)\n"):format(step.operator, loop, options)
  end
  return table.concat(declarations) .. table.concat(calls)
end

return retarget
