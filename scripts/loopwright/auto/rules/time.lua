-- Finishes a loop that sweeps again and again over more than the cache holds, by slanted tiles.

local traffic = require("loopwright.auto.traffic")
local tree = require("loopwright.auto.tree")

local STEPS = { 4, 8, 16 }
local ROWS, COLUMNS = { 8, 16, 32, 64 }, { 1024, 4096 }
-- Cycles to start a row of a tile, whose bounds are long formulas.
local ROW_START = 25
local CACHE = 2

---@param loop Loop
---@return Loop[]? deepest the loops of its deepest sweep, if it holds only sweeps
local function sweeps_of(loop)
  local deepest
  if loop.has_branch or #loop.loops ~= #loop.body or tree.bounds_follow(loop, loop.counter) then
    return nil
  end
  for _, sweep in ipairs(loop.loops) do
    local chain = tree.chain(sweep)
    if chain[#chain].loops[1] then return nil end
    for _, access in ipairs(tree.accesses(sweep)) do
      for _, level in ipairs(access.is_write and chain or {}) do
        if not access.steps[level.counter] or access.steps[loop.counter] then return nil end
      end
      if access.is_indirect then return nil end
    end
    deepest = deepest and #deepest >= #chain and deepest or chain
  end
  return deepest
end

---@param grid Loop[]
---@return integer[][]
local function shapes_for(grid)
  local shapes = {}
  if #grid == 1 then return { { 2048 }, { 16384 } } end
  for _, rows in ipairs(ROWS) do
    local shape = {}
    for d = 1, #grid - 1 do shape[d] = rows end
    shapes[#shapes + 1] = shape
    for _, columns in ipairs(COLUMNS) do
      if columns < grid[#grid].trips then
        shapes[#shapes + 1] = table.move(shape, 1, #shape, 1, { [#grid] = columns })
      end
    end
  end
  return shapes
end

---@param search Search
---@param loop Loop
---@param place Place
---@param offer fun(proposal: Proposal)
return function(search, loop, place, offer)
  local grid = place.blocks >= 0 and loop.trips >= 2 and sweeps_of(loop)
  local caches = search.machine.caches
  if not grid or place.level <= CACHE then return end
  local held, moved = traffic.footprint(loop.body)
  local level = traffic.level_for(search.machine, held)
  if level <= CACHE then return end

  local miss, best = 0, nil
  for n = CACHE, math.min(level, place.level) - 1 do miss = miss + caches[n].miss end
  for _, shape in ipairs(shapes_for(grid)) do
    local bytes, fresh, rows = held, 0, #loop.loops
    for d, dimension in ipairs(grid) do
      local size = math.min(shape[d] or math.huge, dimension.trips)
      -- A tile moves back by one for each sweep, onto data that the cache does not hold.
      local slid = shape[d] and #loop.loops or 0
      bytes, fresh = bytes * (size + slid) / dimension.trips, fresh + slid / size
      rows = rows * (d < #grid and dimension.trips or math.ceil(dimension.trips / size))
    end
    for _, steps in ipairs(bytes <= caches[CACHE].bytes and STEPS or {}) do
      local share = 1 / math.min(steps, loop.trips) + fresh
      local cycles = loop.runs * loop.trips * (moved * miss * share + rows * ROW_START)
      if not best or cycles < best.cycles * 0.9 then
        best = { cycles = cycles, steps = steps, shape = shape }
      end
    end
  end
  if not best then return end

  local within, cycles = { level = CACHE, blocks = -1, is_intricate = true }, best.cycles
  for _, sweep in ipairs(loop.loops) do cycles = cycles + search:estimate(sweep.handle, within) end
  local function apply(script, descend)
    if script.is_trial then return end
    script:comment("Several steps of '%s' run on one slanted tile, in the cache.", loop.counter)
    for _, sweep in ipairs(loop.loops) do script:name(sweep.handle) end
    for _, sweep in ipairs(loop.loops) do
      local outermost = sweep.handle
      for _ = #tree.chain(sweep) + 1, #grid do
        outermost = script:step({ "once" }, "add_loop", outermost, "1")
      end
    end
    local sizes = {}
    for d, size in ipairs(best.shape) do
      sizes[d] = script:choice("tile", size, { size // 4, size // 2, size * 2, size * 4 })
    end
    local steps = script:choice("steps", best.steps, { 2, 4, 8, 16, 32 })
    local tiles, sweeps = script:step({ "tiles" }, "time_tile", loop.handle, steps, sizes)
    for _, sweep in ipairs(sweeps) do script:name(sweep[#sweep]) end
    local has_waves = script:try(function()
      if not tiles[2] then script:give_up("each tile needs the one before") end
      script:comment("The tiles on a diagonal do not need each other.")
      script:step({}, "skew", tiles[2], tiles[1])
      script:step({}, "reorder", tiles[2], tiles[1])
      script:require("parallelize", tiles[1])
    end)
    for _, sweep in ipairs(sweeps) do descend(sweep[#sweep], within) end
    if has_waves then script:try(function() script:step({}, "parallelize", tiles[1]) end) end
  end
  offer({ name = "time tiles", margin = 1.1, cycles = cycles, apply = apply })
end
