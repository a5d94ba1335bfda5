local copies = require("loopwright.gpu.mma_copies")
local nest = require("loopwright.nest")
local pipeline = require("loopwright.gpu.mma_pipeline")
local plan = require("loopwright.gpu.mma_plan")
local product_nest = require("loopwright.gpu.mma_nest")

local USAGE = 'mma takes whole numbers: k:mma("i", {block = {128, 256}, stages = 3})'
local LEVELS = { warp = "warps", ["warp group"] = "warpgroups" }
local THREADS = { warp = 32, ["warp group"] = 128 }
local PERFECT = { tail = "perfect" }

---@class MmaOptions
---@field block integer[]? a block's rows and columns of the result; {128, 256} by default
---@field teams integer[]? how many warps or warp groups share that, down and across
---@field stages integer? how many tiles of each factor take turns in shared memory
---@field group integer? how many rows of blocks run together, to share the L2 cache; 8 by default
---@field instruction string? what the name of the matrix instruction must start with

---@class MmaSchedule what the steps below share
---@field plan Plan
---@field block integer[] rows, columns and depth
---@field depth string|integer of the whole product
---@field teams integer[]
---@field part integer[] a team's rows and columns
---@field threads integer
---@field stages integer
---@field tiles Tile[]

---@param options any
local function check(options)
  if type(options) ~= "table" or type(options.instruction or "") ~= "string" then error(USAGE) end
  local counts = { options.stages or 2, options.group or 1 }
  for _, pair in ipairs({ options.block or { 1, 1 }, options.teams or { 1, 1 } }) do
    if type(pair) ~= "table" or #pair ~= 2 then error(USAGE) end
    table.move(pair, 1, 2, #counts + 1, counts)
  end
  for _, count in ipairs(counts) do
    if math.type(count) ~= "integer" or count < 1 then error(USAGE) end
  end
  if counts[1] < 2 then error("mma needs at least 2 stages") end
end

---@param product ProductNest
---@param options MmaOptions
---@return MmaSchedule
local function decide(product, options)
  local goal = ("run '%s' on tensor cores"):format(product.rows:name())
  local factors, block = product.factors, { table.unpack(options.block or { 128, 256 }) }
  local widest = { block[1], block[2] // (options.teams and options.teams[2] or 1) }
  local chosen = plan.choose(product.type, factors, widest, options.instruction or "")
  if not chosen then
    product.rows:refuse(goal, ("%s has no matrix instruction for %s += %s * %s that divides %s")
      :format(target.name, product.type, factors[1].type, factors[2].type,
        table.concat(widest, " by ")))
  end
  block[3] = plan.ROW_BYTES // plan.BYTES[factors[1].type]
  local s = { plan = chosen, block = block, teams = {}, part = {}, tiles = {} }
  s.depth = product.depth:extent()
  for side, factor in ipairs(factors) do
    -- 64 by 64 sums take half of a warp's registers.
    s.teams[side] = options.teams and options.teams[side]
      or math.max(block[side] // math.max(chosen.size[side], 64), 1)
    s.part[side] = block[side] // s.teams[side]
    if block[side] % (s.teams[side] * chosen.size[side]) ~= 0 then
      product.rows:refuse(goal, ("%d teams cannot share %d %s in tiles of %d"):format(s.teams[side],
        block[side], side == 1 and "rows" or "columns", chosen.size[side]))
    end
    s.tiles[side] = {
      factor = factor,
      route = chosen.routes[side],
      size = factor.depth_last and { block[side], block[3] } or { block[3], block[side] },
      row_length = factor.depth_last and s.depth
        or (side == 1 and product.rows or product.columns):extent(),
    }
  end
  s.threads = s.teams[1] * s.teams[2] * THREADS[chosen.team]
  -- An asynchronous product keeps one more stage busy.
  s.stages = options.stages or (chosen.queue and 4 or 3)
  return s
end

---Cuts the result into blocks, in each of which the start, the sums and the rest have a nest each.
---@param k Kernel
---@param product ProductNest
---@param block integer[]
---@param group integer
---@return Handle[] grid
---@return Handle start
---@return Handle sums
---@return Handle rest
local function cut_into_blocks(k, product, block, group)
  local blocks = k:tile({ product.rows, product.columns }, { block[1], block[2] })
  local name = blocks[1]:name()
  local bands, band = k:split(blocks[1], group, { outer = "band", inner = name })
  k:reorder(blocks[2], band)
  k:expand(product.sum)
  k:expand(product.sum)
  product.sum:layout("_r, _c -> _r, _c", { shape = ("%d, %d"):format(block[1], block[2]) })
  local _, rest = k:fission((k:fission(product.depth)))
  local start, sums = k:fission((k:fission(product.start)))
  return { bands, blocks[2], band }, start, sums, rest
end

---@param rows Handle of a nest over a block's rows and columns
---@param block integer[]
local function pad_to_block(rows, block)
  rows:body()[1]:pad(block[2])
  rows:pad(block[1])
end

---@param tiles Handle[] down and across
---@return Handle[]
local function named(tiles)
  for n, name in ipairs({ "down", "across" }) do
    tiles[n]:reindex(tiles[n]:name(), { name = name })
  end
  return tiles
end

---Makes a nest over a whole block `teams { tiles down { tiles across { rows { columns }}}}}`.
---@param k Kernel
---@param s MmaSchedule
---@param rows Handle
---@return Handle team
---@return Handle[] tiles
---@return Handle[] within
local function cut_into_teams(k, s, rows)
  local size = s.plan.size
  local teams, tiles, within =
    k:tile({ rows, rows:body()[1] }, s.part, { size[1], size[2] }, PERFECT)
  local name = s.plan.team == "warp" and "warp" or "group"
  return k:collapse(teams[1], teams[2], { name = name }), named(tiles), within
end

---Replaces a loop by the cheapest instruction that has its form, and unrolls those that choose it.
---@param k Kernel
---@param loop Handle
---@param around Handle[] outermost first
---@param name? string
local function replace(k, loop, around, name)
  name = name or loop:instructions()[1]
  if not name then
    loop:refuse("move a fragment", ("%s has no instruction for that"):format(target.name))
  end
  k:replace(loop, name)
  for n = #around, 1, -1 do copies.unroll(around[n]) end
end

---Loads what `loop` reads of a tile into fragments. The tile's layout must change in between.
---@param k Kernel
---@param loop Handle
---@param tile Tile
---@return function finish
local function stage_fragments(k, loop, tile)
  local route = tile.route
  if not route.fragments then return function() end end
  local _, copy = k:stage(loop, tile.declaration, {
    name = nest.stem(tile.factor) .. "_fragments",
    layout = route.is_turned and "_r, _c -> _c, _r" or nil,
    memory = route.fragments,
  })
  return function()
    local loops, memory = nest.loops(copy), target.teams.memories[route.fragments]
    if route.is_turned then loops = { loops[2], loops[1] } end
    local size = { memory.rows, memory.lanes[tile.factor.type] }
    local fragments, within = k:tile(loops, size, PERFECT)
    replace(k, within[1], named(fragments))
  end
end

---Binds the grid, and a loop directly around it, to blocks. Aligned rows get a launch of their
---own, without plain copies.
---@param k Kernel
---@param s MmaSchedule
---@param grid Handle[]
---@param steps Handle
---@param slices Handle
---@return Handle[] launches
local function launch(k, s, grid, steps, slices)
  for n = #grid, 1, -1 do k:distribute(grid[n], "blocks") end
  local outermost = grid[1]
  local batch = outermost:parent()
  if batch and batch:kind() == "loop" and #batch:body() == 1 then
    if k:try(k.distribute, k, batch, "blocks") then outermost = batch end
  end
  local conditions, is_plain = {}, false
  for _, tile in ipairs(s.tiles) do
    conditions[#conditions + 1] = tile.aligned
    is_plain = is_plain or tile.is_plain
  end
  local launches = { outermost }
  if #conditions > 0 then launches = { outermost:specialize(table.concat(conditions, " && ")) } end
  for n = #launches, 1, -1 do
    pipeline.synchronize(k, s, launches[n]:find(steps), slices, is_plain or n == 2)
  end
  return launches
end

---Runs a matrix product of any size on a GPU's tensor cores. The nest is
---`rows { columns { ...; depth { sum += left * right }; ... } }`; the other statements run fused.
---@param k Kernel
---@param loop Name the loop over rows
---@param options? MmaOptions
---@return Handle ... the outermost loop of each launch, first the one for aligned rows
return function(k, loop, options)
  options = options or {}
  check(options)
  loop = k:loop(loop)
  if not target.teams then
    loop:refuse(("run '%s' on tensor cores"):format(loop:name()), target.name .. " is no GPU",
      { help = "k:tensorize is for the matrix units of other targets" })
  end
  local product = product_nest(k, loop)
  local s = decide(product, options)
  local grid, start, sums, rest = cut_into_blocks(k, product, s.block, options.group or 8)

  -- Whole tiles: zeros beyond the factors' edges, and sums beyond the result's that nothing reads.
  local steps, depth = k:split(product.depth, s.block[3])
  k:reorder(steps, sums, sums:body()[1])
  for _, tile in ipairs(s.tiles) do copies.stage(k, sums, tile) end
  if depth:extent() ~= s.block[3] then depth:pad(s.block[3], { neutral = product.sum:name() }) end
  local results, leaving = k:stage(rest, product.sum, { name = "results" })
  while leaving:kind() == "if" do leaving = leaving:body()[1] end
  results:layout("_r, _c -> _r, _c", { shape = ("%d, %d"):format(s.block[1], s.block[2] + 8) })
  for _, rows in ipairs({ start, sums, leaving }) do pad_to_block(rows, s.block) end
  steps = pipeline.copy_ahead(k, s)

  local team, tiles, within = cut_into_teams(k, s, sums)
  local slices = k:split(depth, s.plan.size[3], { tail = "perfect", outer = "slice" })
  k:reorder(slices, tiles[1], tiles[2], within[1], within[2])
  local loads = {}
  for side, tile in ipairs(s.tiles) do loads[side] = stage_fragments(k, tiles[1], tile) end
  local moves = { { cut_into_teams(k, s, start) }, { cut_into_teams(k, s, leaving) } }

  for _, tile in ipairs(s.tiles) do copies.place(tile) end
  results:set_memory("shared")
  product.sum:layout(("_r, _c -> _r / %d * %d + _c / %d, _r %% %d, _c %% %d"):format(s.part[1],
    s.teams[2], s.part[2], s.part[1], s.part[2]))
  product.sum:set_memory(s.plan.sum)
  for _, finish in ipairs(loads) do finish() end
  replace(k, within[1], { slices, tiles[1], tiles[2] }, s.plan.name)
  for _, move in ipairs(moves) do replace(k, move[3][1], move[2]) end
  for _, tile in ipairs(s.tiles) do copies.distribute(k, tile, s.threads) end
  for _, each in ipairs({ moves[1][1], team, moves[2][1] }) do
    k:distribute(each, LEVELS[s.plan.team])
  end

  -- Each thread takes a column of the results, so a warp's accesses to a row lie side by side.
  local columns = rest:body()[1]
  local passes, thread =
    k:split(columns, math.min(s.threads, s.block[2]), { outer = "pass", inner = "thread" })
  k:reorder(thread, passes, rest)
  rest:unroll({ hint = 8 })
  if s.threads >= s.block[2] then passes:unroll() end
  k:distribute(thread, "lanes")
  return table.unpack(launch(k, s, grid, steps, slices))
end
