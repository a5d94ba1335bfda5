-- Brings a matrix product into the form that `mma` schedules:
--   rows { columns { sum = constant; depth { sum += left * right }; whatever uses the sum } }

local nest = require("loopwright.nest")

---@class ProductNest
---@field rows Handle
---@field columns Handle
---@field sum Handle the declaration
---@field start Handle
---@field depth Handle
---@field type string of the sum
---@field factors Factor[]

---@param update Handle
---@param loops Handle[] rows, columns and depth
---@return Factor[]? left and right
local function factors_of(update, loops)
  local result, factors = update:sides(), {}
  for _, read in ipairs(update:reads()) do
    local side = nest.varies(read, loops[1]) and 1 or 2
    local parts = read.parts or {}
    if read.buffer ~= result.buffer then
      if factors[side] or #parts < 2 or nest.varies(read, loops[3 - side]) then return nil end
      if not (nest.varies(read, loops[side]) and nest.varies(read, loops[3])) then return nil end
      factors[side] = {
        buffer = read.buffer,
        type = read.type,
        depth_last = nest.varies(parts[#parts], loops[3]),
        stride = read.stride,
      }
    end
  end
  return factors[1] and factors[2] and factors[1].buffer ~= factors[2].buffer and factors or nil
end

---The declaration of the sum and its start, if the nest has the form already.
---@param before Handle[] the statements before the depth
---@param result Expression
---@return Handle?, Handle?
local function own_sum(before, result)
  if #before ~= 2 or before[1]:kind() ~= "declaration" then return end
  if before[2]:kind() ~= "assignment" then return end
  local written, value = before[2]:sides()
  local is_scalar = #before[1]:extents() == 0 and before[1]:name() == result.buffer
  local is_steady = #before[2]:reads() == 0 and #value.loops == 0
  if is_scalar and is_steady and written.buffer == result.buffer then
    return before[1], before[2]
  end
end

---Sums from zero into a new local, ahead of all else; adding that to the result comes afterwards.
---@param k Kernel
---@param depth Handle
---@param before Handle[]
---@param result Expression
---@return Handle declaration
---@return Handle start
local function new_sum(k, depth, before, result)
  local parts, starting, merging = k:partial(depth, result.buffer, { count = 1, name = "sum" })
  local start = starting:body()[1]
  starting:unroll()
  merging:unroll()
  local sum = parts:unroll_buffer()[1]
  for n = #before, 1, -1 do
    for _, other in ipairs({ sum, start, depth }) do k:swap(before[n], other) end
  end
  return sum, start
end

---@param k Kernel
---@param rows Handle
---@return ProductNest
return function(k, rows)
  local columns, depth, before = nest.loops(rows)[2], nil, {}
  for _, statement in ipairs(columns and columns:body() or {}) do
    if not depth and statement:kind() == "loop" then depth = statement end
    if not depth then before[#before + 1] = statement end
  end
  local body = depth and depth:body() or {}
  local factors = #body == 1 and body[1]:kind() == "assignment"
    and factors_of(body[1], { rows, columns, depth })
  if not factors then
    rows:refuse(("run '%s' on tensor cores"):format(rows:name()),
      "it must hold a loop over columns, and that a loop that only sums the products of two "
        .. "different matrices")
  end
  for _, loop in ipairs({ rows, columns, depth }) do nest.start_at_zero(loop) end
  local result = body[1]:sides()
  local sum, start = own_sum(before, result)
  if not sum then sum, start = new_sum(k, depth, before, result) end
  return {
    rows = rows,
    columns = columns,
    sum = sum,
    start = start,
    depth = depth,
    type = result.type,
    factors = factors,
  }
end
