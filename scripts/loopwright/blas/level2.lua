local nest = require("loopwright.nest")

local LEAST_FOR_THREADS = 1 << 17

---Each row gives one sum. Several rows share each load of the vector.
---@param k Kernel
---@param rows Handle
---@param is_large boolean
local function sum_along_rows(k, rows, is_large)
  local strips, rest = k:unroll_and_jam(rows, 4)
  if strips then
    for _, declaration in ipairs(nest.declarations(strips)) do k:unroll_buffer(declaration) end
    k:vectorize(nest.innermost(strips)[1], { vectors = 2 })
    if is_large then k:parallelize(strips) end
  end
  if rest then k:vectorize(nest.innermost(rest)[1], { vectors = 4 }) end
end

---Each row adds to the whole result. Several rows share each load and store of it.
---@param k Kernel
---@param rows Handle
---@param is_large boolean
local function sum_across_rows(k, rows, is_large)
  local columns = nest.loops(rows)[2]
  if is_large then
    local bands
    bands, columns = k:split(columns, 1024)
    k:reorder(bands, rows)
    k:parallelize(bands)
  end
  local result = columns:writes()[1].buffer
  local _, strip, rest = k:split(rows, 8, { tail = "cut" })
  if strip then
    k:reorder(columns, strip)
    k:stage(strip, result, { name = "sum" })
    k:unroll(strip)
    k:vectorize(columns)
  end
  if rest then k:vectorize(rest:body()[1]) end
end

---Schedules a pass over a row-major matrix that sums along its rows, as `A * x` does, or across
---them, as `x * A` does. Large ones run on threads.
---@param k Kernel
---@param name Name the loop over rows
return function(k, name)
  local rows = k:loop(name)
  local columns = nest.innermost(rows)[1]
  if columns:parent() ~= rows or not columns:writes()[1] then
    rows:refuse("schedule it as a matrix times a vector", "it must hold one loop over columns")
  end
  local schedule = #nest.totals(columns) > 0 and sum_along_rows or sum_across_rows
  local is_small = ("(%s) * (%s) < %d"):format(rows:extent(), columns:extent(), LEAST_FOR_THREADS)
  local small, large = k:specialize(rows, is_small)
  if small then schedule(k, small, false) end
  if large then schedule(k, large, true) end
end
