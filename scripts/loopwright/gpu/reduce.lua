-- Reductions over a block: a partial result in each thread, shuffles in each warp, and then the
-- warps' results through shared memory.

local nest = require("loopwright.nest")

local WARP = 32

local reduce = {}

---Runs a loop over a block's threads as warps of lanes.
---@param k Kernel
---@param threads Handle
---@return Handle warps
---@return Handle lanes
function reduce.by_warps(k, threads)
  local warps, lanes = k:split(threads, WARP, { outer = "warp", inner = "lane" })
  k:distribute(warps, "warps")
  k:distribute(lanes, "lanes")
  return warps, lanes
end

---Gives each of the threads that take the loop's iterations in turn a partial result in a register.
---@param k Kernel
---@param loop Handle
---@param total Expression the one element that all iterations update
---@param threads integer
function reduce.start(k, loop, total, threads)
  local stem = nest.stem(total)
  local options = { count = threads, name = stem .. "_part" }
  local parts, start, merge = k:partial(loop, total.buffer, options)
  if #parts:extents() ~= 1 then
    loop:refuse("spread it", ("it accumulates into several elements of '%s'"):format(total.buffer))
  end
  k:layout(parts, ("t -> t / %d, t %% %d"):format(WARP, WARP))
  k:set_memory(parts, "registers")
  reduce.by_warps(k, start)

  local warps, lanes = k:split(merge, WARP, { outer = "warp", inner = "lane" })
  local sums, clear = k:partial(warps, total.buffer, { name = stem .. "_of_warp" })
  k:set_memory(sums, "shared")
  warps = k:reindex(k:fuse(clear, warps), "part", { name = "warp" })
  k:distribute(warps, "warps")
  k:reduce_lanes(lanes, { name = stem .. "_lanes" })
end

return reduce
