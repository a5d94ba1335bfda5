-- Finishes a nest in which one loop reuses what another reads, while a third accumulates: blocks
-- for the cache, packed copies, and a tile of sums in registers.

local cost = require("loopwright.auto.cost")
local tree = require("loopwright.auto.tree")

---@class Product
---@field outer Loop[] the other loops that the result follows
---@field rows Loop
---@field columns Loop
---@field depths Loop[]
---@field update Statement
---@field shared Access[] what all rows read alike
---@field has_own_sum boolean it sums in a local, with statements before and after the depths
---@field vector Vector
---@field chain Loop[]

---@class Blocking
---@field rows integer
---@field vectors integer
---@field columns integer? in a block; nil without packing
---@field depth integer?

-- Rows by vectors. Of two that cost much the same, the earlier is taken.
local TILES = {
  { 6, 4 }, { 8, 3 }, { 4, 4 }, { 6, 2 }, { 4, 3 }, { 4, 2 }, { 8, 1 }, { 4, 1 }, { 2, 4 },
}
local BLOCKS = { 128, 256, 512 }
-- Cycles to copy one vector into a panel, and one element into a transposed panel.
local COPY, TRANSPOSE = 4, 1.5
local STREAMED = 0.2

---@param chain Loop[]
---@return Statement? update
---@return Access? result
---@return Loop[]? depths unless they are among the chain
local function accumulation(chain)
  local last = chain[#chain]
  if last.has_branch or #last.loops > 1 then return nil end
  if not last.loops[1] then
    return #last.body == 1 and last.body[1] or nil, last.body[1] and last.body[1].written
  end
  local depths = tree.chain(last.loops[1])
  local body = depths[#depths].body
  local update, store = #body == 1 and body[1].written and body[1], last.body[#last.body].written
  if update and update.written.rank == 0 and store then return update, store, depths end
end

---@param loop Loop
---@param others Loop[]
---@return boolean
local function follows_any(loop, others)
  for _, other in ipairs(others) do
    if loop.starts[other.counter] or loop.ends[other.counter] then return true end
  end
  return false
end

---@param nest Loop
---@return Product[]
local function products_in(nest)
  local chain, found = tree.chain(nest), {}
  local update, result, own_depths = accumulation(chain)
  local vector = update and result and target.vectors[update.written.type]
  if not vector or result.is_indirect then return found end
  local depths, free, columns = own_depths or {}, {}, nil
  for _, loop in ipairs(chain) do
    if tree.stride(result, loop.counter) == 1 and not columns then
      columns = loop
    elseif result.steps[loop.counter] or own_depths then
      free[#free + 1] = loop
    else
      depths[#depths + 1] = loop
    end
  end
  for _, rows in ipairs(columns and depths[1] and free or {}) do
    local product = {
      outer = {}, rows = rows, columns = columns, depths = depths, update = update, shared = {},
      has_own_sum = own_depths ~= nil, vector = vector, chain = chain,
    }
    local is_regular = result.steps[rows.counter] and not columns.starts[rows.counter]
      and not follows_any(rows, { columns, table.unpack(depths) })
      and not follows_any(columns, depths)
    for _, depth in ipairs(depths) do
      is_regular = is_regular and not follows_any(depth, { rows, columns })
    end
    for _, loop in ipairs(free) do
      if loop ~= rows then product.outer[#product.outer + 1] = loop end
    end
    for _, access in ipairs(update.accesses) do
      if access.steps[columns.counter] and not access.steps[rows.counter] then
        product.shared[#product.shared + 1] = access
      end
      is_regular = is_regular and not access.is_indirect
    end
    if is_regular and product.shared[1] then found[#found + 1] = product end
  end
  return found
end

---@param product Product
---@return boolean
local function is_triangle(product) return product.columns.ends[product.rows.counter] == true end

---@param product Product
---@return Loop[] before the outer loops that a shared factor follows
---@return Loop[] after those over which a packed block is reused
local function split_outer(product)
  local before, after = {}, {}
  for _, loop in ipairs(product.outer) do
    local list = after
    for _, access in ipairs(product.shared) do
      if access.steps[loop.counter] then list = before end
    end
    list[#list + 1] = loop
  end
  return before, after
end

---@param search Search
---@param product Product
---@param blocking Blocking
---@param level integer
---@return number cycles for one run
local function cycles_for(search, product, blocking, level)
  local columns, first, lanes = product.columns, product.depths[1], product.vector.lanes
  local width = math.min(blocking.columns or math.huge, columns.trips)
  local depth = math.min(blocking.depth or math.huge, first.trips)
  local before, after = split_outer(product)
  local levels, copies = {}, columns.trips
  local function add(loops)
    for _, loop in ipairs(loops) do levels[#levels + 1] = { loop } end
  end
  add(before)
  levels[#levels + 1] = { columns, trips = columns.trips / width }
  levels[#levels + 1] = { first, trips = first.trips / depth }
  add(after)
  levels[#levels + 1] = { product.rows, width = blocking.rows }
  levels[#levels + 1] = { columns, trips = width, width = blocking.vectors * lanes, lanes = lanes }
  levels[#levels + 1] = { first, trips = depth }
  add({ table.unpack(product.depths, 2) })
  for _, loops in ipairs({ before, product.depths }) do
    for _, loop in ipairs(loops) do copies = copies * loop.trips end
  end

  local update, packing = setmetatable({ accesses = {} }, { __index = product.update }), 0
  for n, access in ipairs(product.update.accesses) do
    local is_shared = access.steps[columns.counter] and not access.steps[product.rows.counter]
    update.accesses[n] = access
    if is_shared and blocking.columns then
      update.accesses[n] = setmetatable({ is_packed = true }, { __index = access })
      local each = tree.stride(access, columns.counter) == 1 and COPY / lanes or TRANSPOSE
      packing = packing + copies * each
    end
  end
  local nest, machine = tree.nest(levels, { update }), search.machine
  if blocking.columns then
    -- Panels stream from the second cache behind the arithmetic.
    local caches = { table.unpack(machine.caches) }
    caches[1] = { bytes = caches[1].bytes, miss = caches[1].miss * STREAMED }
    machine = setmetatable({ caches = caches }, { __index = machine })
  end
  return cost.of_nest(machine, nest, level) + packing
end

---A pattern for the access that all rows share, if the nest uses its array in other ways too.
---@param rows Handle
---@param columns Handle
---@param buffer string
---@return string?
local function only_shared(rows, columns, buffer)
  local shared, has_others = nil, false
  for _, elements in ipairs({ rows:reads(), rows:writes() }) do
    for _, element in ipairs(elements) do
      local follows = {}
      for _, loop in ipairs(element.loops) do follows[loop] = true end
      if element.buffer == buffer then
        local is_shared = follows[columns] and not follows[rows]
        shared, has_others = shared or (is_shared and element.text), has_others or not is_shared
      end
    end
  end
  return has_others and shared and shared:gsub("%f[%w_]%d+%f[^%w_]", "_") or nil
end

---@param script Script
---@param product Product
---@param blocking Blocking
local function apply(script, product, blocking)
  local before, after = split_outer(product)
  local rows, columns, depth = product.rows.handle, product.columns.handle, product.depths[1].handle
  local lanes, order = product.vector.lanes, {}
  local function add(loops)
    for _, loop in ipairs(loops) do order[#order + 1] = loop.handle end
  end
  local function cut(loop, stem, size)
    local _, most = loop:extent()
    if most and most <= math.max(size, BLOCKS[1]) then return loop end
    local length = script:choice(stem, size, { 64, 128, 192, 256, 384, 512, 768, 1024 })
    local blocks, within = script:step({ "", "" }, "split", loop, length)
    order[#order + 1] = blocks
    return within
  end

  for _, loop in ipairs(product.chain) do script:name(loop.handle) end
  add(before)
  if blocking.columns then
    script:comment("A block of '%s' is packed, and stays in the cache while '%s' runs past it.",
      product.shared[1].buffer, product.rows.counter)
    columns = cut(columns, "columns", blocking.columns)
    if blocking.depth then depth = cut(depth, "depth", blocking.depth) end
  end
  local reuse = after[1] and after[1].handle or rows
  add(after)
  table.move({ rows, columns }, 1, 2, #order + 1, order)
  if not product.has_own_sum then
    order[#order + 1] = depth
    add({ table.unpack(product.depths, 2) })
  end
  for n = 2, #order do
    if order[n]:parent() ~= order[n - 1] then
      script:step({}, "reorder", table.unpack(order))
      break
    end
  end
  if script.is_trial then
    script:require("reverse", columns)
    return script:require("reverse", rows)
  end

  if is_triangle(product) and rows:bounds() ~= 0 then
    script:step({}, "shift", rows, "-_first")
  end
  local vectors = script:choice("vectors", blocking.vectors, { 1, 2, 3, 4 })
  for _, access in ipairs(blocking.columns and product.shared or {}) do
    local is_transposed = tree.stride(access, product.columns.counter) ~= 1
    local group = is_transposed and product.update.written.bytes // access.bytes or 1
    local options = {
      transposed = is_transposed or nil, group = group > 1 and group or nil,
      fill = is_transposed and group <= 1 and 0 or nil,
      only = only_shared(rows, columns, access.buffer),
    }
    script:step({ "packed", "packing" }, "pack", reuse, access.buffer, script.times(vectors, lanes),
      next(options) and options or nil)
  end
  script:comment("A tile of the sums stays in registers over all of '%s'.", depth:name())
  local height = script:choice("rows", blocking.rows, { 3, 4, 5, 6, 8, 12 })
  local unroll = script:choice("unroll", 4, { 1, 2, 8 })
  local tiles = { { rows = height, vectors = vectors, unroll = unroll } }
  local is_few = product.rows.trips < 150 and product.rows.trips // 1 % blocking.rows >= 2
  if is_few and blocking.rows > 2 then tiles[2] = { rows = 2, vectors = vectors } end
  tiles[#tiles + 1] = { rows = 1, vectors = vectors }
  script:step({ "strips" }, "register_tile", rows, tiles)
end

---@param search Search
---@param nest Loop
---@param place Place
---@param offer fun(proposal: Proposal)
return function(search, nest, place, offer)
  for _, product in ipairs(place.blocks >= 0 and products_in(nest) or {}) do
    local function cycles(blocking) return cycles_for(search, product, blocking, place.level) end
    local function best_of(blockings)
      local best
      for _, blocking in ipairs(blockings) do
        blocking.cycles = cycles(blocking)
        if not best or blocking.cycles < best.cycles * 0.975 then best = blocking end
      end
      return best
    end
    local function propose(blocking)
      offer({
        name = ("tile %s%s"):format(product.rows.counter, blocking.columns and " packed" or ""),
        cycles = nest.runs * blocking.cycles,
        margin = 1.02,
        price = 0.03,
        apply = function(script) apply(script, product, blocking) end,
      })
    end

    local splits_depth = not product.has_own_sum and #product.depths == 1
    local tiles = {}
    for _, tile in ipairs(TILES) do
      -- On a diagonal, the rows of a tile should end in the same vector.
      local suits = not is_triangle(product) or product.vector.lanes % tile[1] == 0
      if suits and (tile[1] + #product.shared) * tile[2] < product.vector.registers then
        tiles[#tiles + 1] = {
          rows = tile[1], vectors = tile[2], columns = 24 * product.vector.lanes,
          depth = splits_depth and 256 or nil,
        }
      end
    end
    local tile = product.rows.trips >= 2 and product.columns.trips >= 2
      and product.depths[1].trips >= 1 and best_of(tiles)
    if tile then
      local blockings, width = {}, tile.vectors * product.vector.lanes
      for _, columns in ipairs({ 512, 256, 128, 1 }) do
        for n = #BLOCKS, splits_depth and 1 or #BLOCKS, -1 do
          blockings[#blockings + 1] = {
            rows = tile.rows, vectors = tile.vectors,
            columns = math.max(columns // width, 1) * width,
            depth = splits_depth and BLOCKS[n] or nil,
          }
        end
      end
      propose(best_of(blockings))
      propose(best_of({ { rows = tile.rows, vectors = tile.vectors } }))
    end
  end
end
