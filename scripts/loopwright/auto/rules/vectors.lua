-- Finishes a perfect nest: which loop goes innermost and into lanes, and which is jammed into it.

local cost = require("loopwright.auto.cost")
local lowering = require("loopwright.auto.lowering")
local traffic = require("loopwright.auto.traffic")
local tree = require("loopwright.auto.tree")

local JAMS, VECTORS = { 2, 4, 8 }, { 1, 2, 4 }
-- Each copy of the body must earn its place in the instruction cache.
local PER_COPY, MOST_OPERATIONS = 0.004, 96
-- The compiler may vectorize the plain loop, and is less likely to once it is jammed.
local SCALAR_JAM = 1.3
-- An elementary function is a long chain, which overlaps better with a second one.
local LONE_CALL = 1.05
-- A row that is put together from single elements stalls in ways that the model does not see.
local LANE_BY_LANE = 1.3

---@class Order
---@field loops Loop[] outermost first
---@field is_new boolean
---@field name string

---The chain with each pair of its loops innermost.
---@param chain Loop[]
---@return Order[]
local function orders_of(chain)
  local orders = {}
  for _, last in ipairs(chain) do
    for _, before in ipairs(chain) do
      if before ~= last or #chain == 1 then
        local loops, names, is_new = {}, {}, false
        for _, loop in ipairs(chain) do
          if loop ~= last and loop ~= before then loops[#loops + 1] = loop end
        end
        loops[#loops + 1] = before ~= last and before or nil
        loops[#loops + 1] = last
        for n, loop in ipairs(loops) do
          names[n], is_new = loop.counter, is_new or loop ~= chain[n]
        end
        orders[#orders + 1] = { loops = loops, is_new = is_new, name = table.concat(names, ",") }
      end
    end
  end
  return orders
end

---@param script Script
---@param order Order
local function reorder(script, order)
  if not order.is_new then return end
  local handles = {}
  for n, loop in ipairs(order.loops) do handles[n] = loop.handle end
  script:comment("This order walks through memory most cheaply.")
  script:step({}, "reorder", table.unpack(handles))
end

---@param script Script
---@param rows Loop
---@param columns Loop
---@param jam integer
---@param vectors integer 0 for scalars
local function jam_rows(script, rows, columns, jam, vectors)
  if script.is_trial then
    script:require("reorder", columns.handle, rows.handle)
    return lowering.vectorize(script, vectors > 0 and columns.handle or nil, 1)
  end
  script:comment(vectors > 0 and "Several iterations of '%s' at once share their loads and stores."
    or "Each step waits for the last, so iterations of '%s' run side by side.", rows.counter)
  local is_whole = rows.is_fixed and math.abs(rows.trips - jam) < 0.5
  local count = is_whole and jam or script:choice("rows", jam, { 2, 3, 4, 6, 8 })
  local several, single = script:step({ "several", "single" }, "jam", rows.handle, count)
  if vectors == 0 then return end
  lowering.vectorize(script, several, vectors)
  lowering.vectorize(script, single, vectors)
end

---@param search Search
---@param nest Loop
---@param place Place
---@param order Order
---@param body Statement[]
---@param offer fun(proposal: Proposal)
local function offer_order(search, nest, place, order, body, offer)
  local loops, machine, operations = order.loops, search.machine, 1
  local rows, columns = loops[#loops - 1], loops[#loops]
  local lanes = lowering.can_store(nest, columns.counter) and cost.lanes_for(machine, nest)
  local has_call, is_across = false, false
  for _, access in ipairs(tree.accesses(nest)) do
    is_across = is_across
      or (not access.is_indirect and math.abs(tree.stride(access, columns.counter)) > 2)
  end
  for _, statement in ipairs(body) do
    operations = operations + #statement.operations
    for _, operation in ipairs(statement.operations) do
      has_call = has_call or machine.is_call(operation.op)
    end
  end
  local can_jam = rows and place.blocks >= 0 and not lowering.is_clamped(nest, columns.counter)
    and not (columns.starts[rows.counter] or columns.ends[rows.counter])
    and not (rows.starts[columns.counter] or rows.ends[columns.counter])

  local is_short = can_jam and rows.is_fixed and rows.trips >= 2 and rows.trips <= 9
  local jams = is_short and { math.floor(rows.trips + 0.5) } or can_jam and JAMS or {}
  for _, jam in ipairs({ 1, table.unpack(jams) }) do
    local levels = {}
    for n, loop in ipairs(loops) do levels[n] = { loop } end
    if jam > 1 then levels[#levels - 1].width = jam end
    local fits = jam == 1 or (jam <= rows.trips + 0.5 and jam * operations <= MOST_OPERATIONS)
    local misses = fits and traffic.of_nest(machine, tree.nest(levels, body), place.level)
    for _, vectors in ipairs(fits and { 0, table.unpack(lanes and VECTORS or {}) } or {}) do
      local copies = jam * math.max(vectors, 1)
      local is_new = order.is_new or copies > 1 or vectors > 0
      local can_copy = copies * operations <= MOST_OPERATIONS and not place.is_intricate
      if is_new and (copies == 1 or can_copy) then
        levels[#levels] = vectors == 0 and { columns }
          or { columns, width = vectors * lanes, lanes = lanes }
        local cycles = cost.in_core(machine, tree.nest(levels, body)) + misses
        cycles = cycles * (1 + PER_COPY * copies) * (vectors == 0 and jam > 1 and SCALAR_JAM or 1)
        if vectors > 0 and is_across then cycles = cycles * LANE_BY_LANE end
        if has_call and copies == 1 then cycles = cycles * LONE_CALL end
        offer({
          name = ("%s jam %d vectors %d"):format(order.name, jam, vectors),
          family = ("%s %s %s"):format(order.name, jam > 1, vectors > 0),
          cycles = nest.runs * cycles,
          margin = (order.is_new and 1.05 or 1) * (jam > 1 and 1.03 or 1),
          price = jam > 1 and 0.015 or 0.004,
          apply = function(script)
            reorder(script, order)
            if jam > 1 then return jam_rows(script, rows, columns, jam, vectors) end
            if vectors == 0 or lowering.is_copy(columns.counter, body) then return end
            lowering.vectorize_alone(script, machine, nest, columns, vectors, place)
          end,
        })
      end
    end
  end
end

---@param search Search
---@param loop Loop
---@param place Place
---@param offer fun(proposal: Proposal)
return function(search, loop, place, offer)
  local chain, lanes = tree.chain(loop), cost.lanes_for(search.machine, loop)
  local last = chain[#chain]
  if not last.loops[1] and #chain <= 4 then
    for _, order in ipairs(orders_of(chain)) do
      if place.blocks >= 0 or not order.is_new then
        offer_order(search, loop, place, order, last.body, offer)
      end
    end
  end
  local is_square = not tree.bounds_follow(loop, loop.counter)
  if lanes and loop.loops[1] and is_square and lowering.can_store(loop, loop.counter) then
    local proposed = tree.nest({ { loop, width = lanes, lanes = lanes } }, loop.body)
    offer({
      name = "outer lanes",
      margin = 1.03,
      cycles = loop.runs * cost.of_nest(search.machine, proposed, place.level),
      apply = function(script)
        script:comment("Each lane takes an iteration of '%s', with its inner loops.", loop.counter)
        lowering.vectorize_alone(script, search.machine, loop, loop, 1, place)
      end,
    })
  end
end
