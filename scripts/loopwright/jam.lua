local nest = require("loopwright.nest")

---@param k Kernel
---@param strip Handle a few rows, around the loop over columns
---@return Handle columns
local function merge_rows(k, strip)
  local columns = strip:body()[1]
  local sums = k:hold_sums(columns)
  local copies = {}
  for _, statement in ipairs(strip:body()) do
    if statement ~= columns and statement:kind() ~= "declaration" then
      copies[#copies + 1] = statement
    end
  end
  local rows = k:separate(columns)
  k:reorder(columns, rows)
  k:hold_sums(rows)
  k:unroll(rows)
  local loops = {}
  for _, copy in ipairs(copies) do loops[copy:parent()] = true end
  for loop in pairs(loops) do k:unroll(loop) end
  for _, sum in ipairs(sums) do k:unroll_buffer(sum) end
  return columns
end

---For two perfectly nested loops: does `count` rows in each pass over the columns. Unlike
---`unroll_and_jam`, it keeps what a row or a column accumulates in scalars, ready for `vectorize`.
---@param k Kernel
---@param name Name the loop over rows
---@param count integer
---@return Handle? columns the loop that does several rows
---@return Handle? single the one that does each row left over
return function(k, name, count)
  local rows = k:loop(name)
  local columns = nest.loops(rows)[2]
  if not columns then rows:refuse("jam its iterations", "it must hold only a loop") end
  nest.skip_if_empty(rows, columns)
  if rows:extent() == count then return merge_rows(k, rows) end
  local _, strip, rest = k:split(rows, count, { tail = "cut" })
  local single = rest and rest:body()[1]
  if single then k:hold_sums(single) end
  return strip and merge_rows(k, strip), single
end
