-- Finds a unit's instructions by what they do.

local instructions = {}

---@class Product an instruction that does `result[i][j] += left * right`
---@field name string
---@field result Operand
---@field left Operand varies with `i`
---@field right Operand varies with `j`
---@field height integer the most values of `i`
---@field width integer and of `j`
---@field depth integer? how many products it can sum; nil for an outer product
---@field group integer? how many of those lie side by side in `right`
---@field fixed boolean whether it takes only whole tiles

---@param operand Operand
---@param loop integer
---@return boolean
local function varies(operand, loop)
  for _, subscript in ipairs(operand.subscripts) do
    for _, other in ipairs(subscript) do
      if other == loop then return true end
    end
  end
  return false
end

---@param nest InstructionNest
---@return Product?
local function as_product(nest)
  local loops = nest.loops
  if #nest.operands ~= 3 or #loops < 2 or #loops > 4 then return nil end
  local product = { name = nest.name, height = loops[1].most, width = loops[2].most }
  for _, operand in ipairs(nest.operands) do
    product[operand.written and "result" or varies(operand, 1) and "left" or "right"] = operand
  end
  product.group = loops[4] and loops[4].most
  product.depth = loops[3] and loops[3].most * (product.group or 1)
  for _, loop in ipairs(loops) do product.fixed = product.fixed or loop.fixed end
  return product.result and product.result.memory and product.left and product.right and product
    or nil
end

---The first product of the target on these element types.
---@param result string
---@param left string
---@param right string
---@return Product?
function instructions.product(result, left, right)
  for _, nest in ipairs(target.unit and target.unit.instructions or {}) do
    local found = as_product(nest)
    if found and found.result.type == result and found.left.type == left then
      if found.right.type == right then return found end
    end
  end
  return nil
end

---Those that may copy rows between ordinary memory and where an operand must be.
---@param operand Operand
---@param inward boolean
---@return InstructionNest[]
function instructions.moves(operand, inward)
  local moves = {}
  for _, nest in ipairs(target.unit.instructions) do
    local fits = #nest.loops == 2 and #nest.operands == 2
    for _, side in ipairs(nest.operands) do
      local memory = side.written == inward and operand.memory or nil
      fits = fits and side.type == operand.type and side.memory == memory and #side.subscripts == 2
    end
    if fits then moves[#moves + 1] = nest end
  end
  return moves
end

return instructions
