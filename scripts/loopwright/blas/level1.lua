local nest = require("loopwright.nest")

local LEAST_FOR_THREADS = 1 << 17
local PIECE = 1 << 15

---For a loop that only now and then finds something: vectors pass over the rest, first in long runs
---and then in short ones.
---@param k Kernel
---@param loop Handle
local function search(k, loop)
  local lanes = target.vectors[loop:reads()[1].type].lanes
  local _, long, rest = k:split(loop, 16 * lanes, { tail = "cut" })
  if long then k:vectorize(k:screen(long), { vectors = 4 }) end
  for _, part in pairs({ long, rest }) do
    local _, short = k:split(part, lanes, { tail = "cut" })
    if short then k:vectorize((k:screen(short))) end
  end
end

---Schedules one loop over vectors: elementwise, a reduction, or a search for an extreme and its
---place. Long ones run on threads, in pieces whose results are merged in a fixed order.
---@param k Kernel
---@param name Name
return function(k, name)
  local loop = k:loop(name)
  local totals = nest.totals(loop)
  if #totals > 1 and loop:body()[1]:kind() == "if" and k:try(search, k, loop) then return end

  local short, long = k:specialize(loop, ("%s < %d"):format(loop:extent(), LEAST_FOR_THREADS))
  if short then k:vectorize(short, { vectors = 4 }) end
  if not long then return end
  local pieces, piece = k:split(long, PIECE)
  for _, total in ipairs(totals) do k:partial(pieces, total.buffer) end
  k:vectorize(piece, { vectors = 4 })
  k:parallelize(pieces)
end
