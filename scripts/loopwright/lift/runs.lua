-- Rerolls each run of straight statements. The last goes first, so that the temporaries which it
-- stops reading are dead when the turn of their own run comes.

local code = require("loopwright.lift.code")

local runs = {}

---@param k Kernel
---@param run Handle[]
---@param first integer
---@param last integer
---@param may_halve boolean
local function roll_run(k, run, first, last, may_halve)
  if first > last then return end
  local options = first < last and { through = run[last] } or nil
  if k:try(k.reroll, k, run[first], options) or not may_halve or last - first < 2 then return end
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

return runs
