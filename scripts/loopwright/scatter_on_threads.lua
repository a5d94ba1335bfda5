local USAGE = 'scatter_on_threads needs a number of copies: k:scatter_on_threads("u", "next", 4)'
local MERGED_AT_ONCE = 4096

---Runs a loop that updates an array at scattered places on threads, each with a copy of its own.
---Short runs of iterations go to the copies in turn, which evens out their work; the copies are
---merged in a fixed order, so the result does not depend on the number of threads.
---@param k Kernel
---@param name Name
---@param buffer string
---@param copies integer and so the most threads
---@param options? { run: integer? } iterations in a run; 256 by default
---@return Handle declaration of the copies
---@return Handle run the loop within a run
return function(k, name, buffer, copies, options)
  if math.type(copies) ~= "integer" then error(USAGE) end
  local runs, run = k:split(name, options and options.run or 256)
  local parts, start, merge = k:partial(runs, buffer, { count = copies })
  local turns, copy = k:split(runs, copies, { outer = "turn", inner = "copy" })
  k:reorder(copy, turns)
  k:parallelize(copy)

  -- Each thread clears the copy that it will use.
  local clear = start:find("part")
  if clear ~= start then k:reorder(clear, start) end
  k:parallelize(clear)
  local elements = merge:parent()
  k:unroll(merge)
  if elements and elements:kind() == "loop" and elements ~= copy:parent() then
    local pieces, piece = k:split(elements, MERGED_AT_ONCE)
    k:parallelize(pieces)
    k:try(k.vectorize, k, piece)
  end
  return parts, run
end
