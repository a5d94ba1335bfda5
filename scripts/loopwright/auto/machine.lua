-- What the cost model takes the target to be. Registers and the costs of vector instructions come
-- from its library. No library describes caches or latencies, so those are typical values.

---@class Cache
---@field bytes number that a loop can count on
---@field miss number cycles for each byte that comes from beyond it

---@class Machine
---@field caches Cache[] the nearest first
---@field allowed table<string, boolean>
---@field costs table<string, table<string, number>> by type and operation, for whole vectors
---@field k Kernel
local Machine = {}
Machine.__index = Machine

Machine.LINE = 64

local KB = 1024
-- Cycles between independent scalar operations, and from one to the next that needs it.
local SCALAR = { ["/"] = 4, ["%"] = 6, sqrt = 6, call = 40 }
local LATENCY = { ["/"] = 14, ["%"] = 20, sqrt = 18, call = 60 }
local CALLS = {
  exp = true, log = true, tanh = true, sin = true, cos = true, tan = true, pow = true, erf = true,
}
local USUAL, VECTOR_CALL = 0.5, 10

---@param k Kernel
---@param allowed table<string, boolean>
---@return Machine
function Machine.new(k, allowed)
  -- Cores with 512-bit vectors have the larger second-level caches.
  local floats = target.vectors.f32
  local second = floats and floats.lanes >= 16 and 900 * KB or 400 * KB
  local caches = {
    { bytes = 28 * KB, miss = 1 / 48 },
    { bytes = second, miss = 1 / 7 },
    { bytes = 12 * KB * KB, miss = 1 / 10 },
  }
  return setmetatable({ k = k, allowed = allowed, caches = caches, costs = {} }, Machine)
end

---@param type string
---@return integer
function Machine.bytes(type) return (tonumber(type:match("%d+")) or 8) // 8 end

---@param type string
---@return boolean
function Machine.is_float(type) return type:find("^b?f%d") ~= nil end

---@param op string
---@return boolean
function Machine.is_call(op) return CALLS[op] == true end

---@param type string
---@return table<string, number>
function Machine:vector_costs(type)
  if self.costs[type] then return self.costs[type] end
  local costs, vector = {}, target.vectors[type]
  for _, formula in ipairs(vector and self.k:formulas(type) or {}) do
    local text = formula.text:gsub("[%w_]+%[l%]", "_")
    local op = text:match("^_ (%p+) _$") or text:match("^(%a+)%([_, ]+%)$")
    if op and formula.result.lanes == vector.lanes then
      costs[op] = math.min(costs[op] or math.huge, formula.cost)
    end
  end
  self.costs[type] = costs
  return costs
end

---Cycles for each of many independent operations.
---@param op string
---@param type string
---@param is_vector boolean
---@return number
function Machine:throughput(op, type, is_vector)
  if not is_vector then return SCALAR[CALLS[op] and "call" or op] or USUAL end
  return self:vector_costs(type)[op] or (CALLS[op] and VECTOR_CALL) or SCALAR[op] or USUAL
end

---@param op string
---@param type string
---@return number
function Machine.latency(op, type)
  return LATENCY[CALLS[op] and "call" or op] or (Machine.is_float(type) and 4 or 1)
end

return Machine
