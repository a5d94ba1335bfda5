-- Rerolls each run of straight statements. The last goes first, so that the temporaries which it
-- stops reading are dead when the turn of their own run comes.

local code = require("loopwright.lift.code")

local runs = {}

---Whether a statement does more than arithmetic on scalars and on the caller's arrays.
---@param statement Handle
---@return boolean
local function has_lanes(statement)
  local kind = statement:kind()
  if kind == "declaration" then return statement:extents()[1] ~= nil end
  if kind == "loop" or kind == "if" then return true end
  for _, elements in ipairs({ statement:writes(), statement:reads() }) do
    for _, element in ipairs(elements) do
      if element.parts and code.declaration(statement, element.buffer) then return true end
    end
  end
  return false
end

---Plain statements keep their form and their names unless they become a loop.
---@param k Kernel
---@param run Handle[]
---@param first integer
---@param last integer
local function reroll(k, run, first, last)
  local is_plain = true
  for n = first, last do is_plain = is_plain and not has_lanes(run[n]) end
  local made = k:reroll(run[first], first < last and { through = run[last] } or nil)
  if is_plain and made[1] and not code.within(made, "loop")[1] then
    made[1]:refuse("reroll it", "it is plain already")
  end
end

---@param k Kernel
---@param run Handle[]
---@param first integer
---@param last integer
---@param may_halve boolean
local function roll_run(k, run, first, last, may_halve)
  if first > last or k:try(reroll, k, run, first, last) then return end
  if not may_halve or last - first < 2 then return end
  -- Declarations stay with the statement that follows them.
  local middle = (first + last) // 2
  while middle > first and run[middle]:kind() == "declaration" do middle = middle - 1 end
  roll_run(k, run, middle + 1, last, true)
  roll_run(k, run, first, middle, true)
end

---@param k Kernel
---@param block Handle[]
---@param belongs fun(statement: Handle): boolean
---@param may_halve boolean
local function roll_block(k, block, belongs, may_halve)
  local last = #block
  for n = #block, 0, -1 do
    local statement = block[n]
    if not statement or not belongs(statement) then
      roll_run(k, block, n + 1, last, may_halve)
      last = n - 1
      if statement and statement:kind() ~= "instruction" then
        roll_block(k, statement:otherwise(), belongs, may_halve)
        roll_block(k, statement:body(), belongs, may_halve)
        if not statement:writes()[1] then k:try(k.remove, k, statement) end
      end
    end
  end
end

---@param k Kernel
---@param belongs fun(statement: Handle): boolean whether a statement may be part of a run
---@param may_halve boolean whether to try the halves of a run that cannot be rerolled whole
function runs.roll(k, belongs, may_halve)
  for _, block in ipairs(code.regions(k)) do roll_block(k, block, belongs, may_halve) end
end

---Removes the scalars that nothing reads any more.
---@param k Kernel
function runs.remove_unread(k)
  for _, declaration in ipairs(code.statements(k, "declaration")) do
    local is_read = not declaration:exists()
    for _, statement in ipairs(is_read and {} or declaration:siblings()) do
      for _, read in ipairs(statement:reads()) do
        is_read = is_read or read.buffer == declaration:name()
      end
    end
    if not is_read then k:try(k.remove, k, declaration) end
  end
end

return runs
