-- Chooses a GPU's matrix instruction, and the memories on the way to it, by what they do.

local plan = {}

-- A block's tile of each factor has rows of this many bytes: a cache line, and the widest swizzle.
plan.ROW_BYTES = 128
plan.BYTES = { i8 = 1, u8 = 1, f16 = 2, bf16 = 2, f32 = 4, i32 = 4, f64 = 8 }

---@class Factor as the kernel has it
---@field buffer string
---@field type string
---@field depth_last boolean whether its rows run along the depth
---@field stride string? the distance between its rows

---@class Route how a factor reaches the instruction
---@field shared string the memory of the block's tile
---@field depth_last boolean of that tile
---@field fragments string? the memory that the instruction reads, if it is another
---@field is_turned boolean? whether the rows of those are the factor's columns

---@class Plan
---@field name string
---@field team string "warp" or "warp group"
---@field queue string? if it is asynchronous
---@field size integer[] its rows, columns and depth
---@field sum string the memory of its result
---@field routes Route[] for the left factor and the right

---@param operand Operand
---@param loop integer
---@return integer? dimension the last whose subscript mentions that loop of the instruction
local function dimension_of(operand, loop)
  for dimension = #operand.subscripts, 1, -1 do
    for _, other in ipairs(operand.subscripts[dimension]) do
      if other == loop then return dimension end
    end
  end
  return nil
end

---@param operand Operand of a product
---@param factor Factor
---@return Route?
local function route_for(operand, factor)
  local memories, depth_last = target.teams.memories, dimension_of(operand, 3) == 2
  if memories[operand.memory].plain then
    return { shared = operand.memory, depth_last = depth_last }
  end
  local best, most = nil, -1
  for _, load in ipairs(target.teams.instructions) do
    local to, from = load.operands[1], load.operands[2]
    if from and from.written then to, from = from, to end
    local is_load = #load.loops == 2 and from and from.memory and to.memory == operand.memory
    if is_load and to.type == factor.type and memories[from.memory].plain then
      local turned = dimension_of(to, 1) ~= dimension_of(from, 1)
      local route = {
        shared = from.memory,
        depth_last = depth_last ~= turned,
        fragments = to.memory,
        is_turned = depth_last ~= factor.depth_last,
      }
      local merit = (route.depth_last == factor.depth_last and 2 or 0)
        + (memories[from.memory].swizzle == plan.ROW_BYTES and 1 or 0)
      if merit > most then best, most = route, merit end
    end
  end
  return best
end

---@param nest InstructionNest
---@param type string of the sum
---@param factors Factor[]
---@return Plan?
local function as_product(nest, type, factors)
  if #nest.loops ~= 3 or #nest.operands ~= 3 or not nest.team then return nil end
  local found = { name = nest.name, team = nest.team, queue = nest.queue, size = {}, routes = {} }
  for n, loop in ipairs(nest.loops) do found.size[n] = loop.most end
  for _, operand in ipairs(nest.operands) do
    local side = dimension_of(operand, 1) and 1 or 2
    local wanted = operand.written and type or factors[side].type
    if not operand.memory or operand.type ~= wanted then return nil end
    if operand.written then
      found.sum = operand.memory
    else
      found.routes[side] = route_for(operand, factors[side])
    end
  end
  return found.sum and found.routes[1] and found.routes[2] and found or nil
end

---The fastest product. One that needs a factor turned on its way to shared memory counts as slower.
---@param type string of the sum
---@param factors Factor[]
---@param block integer[] rows and columns, which the instruction's must divide
---@param prefix string what its name must start with
---@return Plan?
function plan.choose(type, factors, block, prefix)
  local best, least = nil, math.huge
  for _, nest in ipairs(target.teams.instructions) do
    local found = nest.name:sub(1, #prefix) == prefix and as_product(nest, type, factors)
    if found and block[1] % found.size[1] == 0 and block[2] % found.size[2] == 0 then
      local cost = nest.cost / (found.size[1] * found.size[2] * found.size[3])
      for side, route in ipairs(found.routes) do
        if route.depth_last ~= factors[side].depth_last then cost = cost * 1.5 end
      end
      if cost < least then best, least = found, cost end
    end
  end
  return best
end

---The queue of an asynchronous instruction.
---@param name string
---@return string?
function plan.queue_of(name)
  for _, nest in ipairs(target.teams.instructions) do
    if nest.name == name then return nest.queue end
  end
  return nil
end

return plan
