local nest = require("loopwright.nest")

local USAGE = 'time_tile needs a number of steps and a tile: k:time_tile("t", 8, { 32, 1024 })'
local WIDEST_STENCIL = 4

---Cuts one dimension of all sweeps into common tiles, which slant back as time goes on.
---@param k Kernel
---@param time Handle
---@param loops Handle[] that dimension's loop in each sweep
---@param size integer
---@param slant integer by how much each sweep lags behind the one before
---@return Handle tiles the loop over tiles, just outside `time`
local function tile_dimension(k, time, loops, size, slant)
  local first, beyond = loops[1]:bounds()
  for s = 2, #loops do
    local from, to = loops[s]:bounds()
    first, beyond = ("min(%s, %s)"):format(first, from), ("max(%s, %s)"):format(beyond, to)
  end
  local most_lag = (select(2, time:extent()) * #loops - 1) * slant
  beyond = ("%s + (%s - (%s) + %d) / %d * %d"):format(
    first, beyond, first, most_lag + size - 1, size, size)

  local tiles
  for s, loop in ipairs(loops) do
    local name = loop:name()
    local lag = ("%d * (%d * %s + %d)"):format(slant, #loops, time:name(), s - 1)
    k:reindex(loop, name .. " - " .. lag)
    k:widen(loop, tostring(first), beyond)
    local options = { inner = name, outer = name .. "_tile", tail = "perfect" }
    local own, within = k:split(loop, size, options)
    -- Back to the grid's own coordinates.
    k:reindex(within, ("%s - (%s) - %d * %s + %s"):format(name, first, size, own:name(), lag))
    nest.narrow(within)
    local order = { own }
    while order[#order]:parent() ~= time do order[#order + 1] = order[#order]:parent() end
    for n = 2, #order do k:reorder(own, order[n]) end
    tiles = tiles and k:fuse(tiles, own) or own
  end
  k:reorder(tiles, time)
  return tiles
end

---Runs several steps of a stencil on one tile of the grid before the next, so that the grid passes
---through the cache once for all of them. Every element gets the same operations as before.
---@param k Kernel
---@param name Name the loop over time; it holds one or more sweeps, each a perfect nest
---@param steps integer
---@param sizes integer[] of a tile, for the sweeps' outermost loops
---@return Handle[] tiles the loops over tiles, outermost first
---@return Handle[][] sweeps for each, its loops within a tile
return function(k, name, steps, sizes)
  if math.type(steps) ~= "integer" or type(sizes) ~= "table" or #sizes == 0 then error(USAGE) end
  local _, time = k:split(name, steps)
  local function sweeps()
    local found = {}
    for s, sweep in ipairs(time:body()) do
      found[s] = nest.loops(sweep)
      if sweep:kind() ~= "loop" or #found[s] < #sizes then
        sweep:refuse("tile it in time", ("this is no nest of %d loops"):format(#sizes))
      end
    end
    return found
  end
  local tiles = {}
  for d, size in ipairs(sizes) do
    local loops = {}
    for s, sweep in ipairs(sweeps()) do loops[s] = sweep[d] end
    local function attempt(slant) tiles[d] = tile_dimension(k, time, loops, size, slant) end
    local slant = 1
    while slant < WIDEST_STENCIL and not k:try(attempt, slant) do slant = slant + 1 end
    if slant == WIDEST_STENCIL then attempt(slant) end
  end
  return tiles, sweeps()
end
