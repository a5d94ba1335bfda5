-- Finishes a perfect nest: which loop goes innermost and into lanes, and which is jammed into it.

local apply_identities = require("loopwright.auto.identities")
local cost = require("loopwright.auto.cost")
local library = require("loopwright.nest")
local traffic = require("loopwright.auto.traffic")
local tree = require("loopwright.auto.tree")

local JAMS, VECTORS = { 2, 4, 8 }, { 1, 2, 4 }
-- Each copy of the body must earn its place in the instruction cache.
local PER_COPY, MOST_OPERATIONS = 0.004, 96
-- The compiler may vectorize the plain loop, and is less likely to once it is jammed.
local SCALAR_JAM = 1.3
-- An elementary function is a long chain, which overlaps better with a second one.
local LONE_CALL = 1.05
-- Vectors in a loop that repays a scalar start.
local LONG = 100

---@param loop Loop
---@param counter string
---@return boolean
local function is_clamped(loop, counter)
  for _, access in ipairs(tree.accesses(loop)) do
    local last = access.subscripts[access.rank]
    if access.steps[counter] and not access.is_indirect and last:find("%f[%w_]m[ia][nx]%(") then
      return true
    end
  end
  return false
end

---Whether a loop sums into one element of an array of which it reads others.
---@param nest Loop
---@param counter string
---@return boolean
local function sums_in_place(nest, counter)
  local accesses = tree.accesses(nest)
  for _, sum in ipairs(accesses) do
    for _, other in ipairs(sum.is_write and not sum.steps[counter] and accesses or {}) do
      if other.buffer == sum.buffer and other.text ~= sum.text then return true end
    end
  end
  return false
end

---Whether the target could store what a loop writes: it scatters only 32-bit elements.
---@param nest Loop
---@param counter string
---@return boolean
local function can_store(nest, counter)
  for _, access in ipairs(tree.accesses(nest)) do
    local stride = access.is_write and tree.stride(access, counter) or 1
    if (stride < 0 or stride > 2) and access.bytes ~= 4 then return false end
  end
  return true
end

---In a trial, only asks whether the order of the iterations matters.
---@param script Script
---@param loop Handle?
---@param vectors integer
local function vectorize(script, loop, vectors)
  if not loop then return end
  if script.is_trial then return script:require("reverse", loop) end
  local count = script:choice("vectors", vectors, VECTORS)
  script:step({}, "vectorize", loop, (vectors > 1 or script.with_choices) and { vectors = count } or nil)
end

---@param nest Loop
---@param counter string
---@return string[] buffers those used backwards, or at half or twice their density
local function shuffled_in(nest, counter)
  local buffers = {}
  for _, access in ipairs(tree.accesses(nest)) do
    local stride = tree.stride(access, counter)
    if stride ~= 0 and stride ~= 1 and math.abs(stride) <= 2 then
      buffers[#buffers + 1] = access.buffer
    end
  end
  return buffers
end

---Whether vectorized code still fetches from one of some buffers lane by lane.
---@param statement Handle
---@param buffers string[]
---@return boolean
local function is_piecemeal(statement, buffers)
  for _, inner in ipairs(statement:body()) do
    if is_piecemeal(inner, buffers) then return true end
  end
  for _, buffer in ipairs(statement:kind() == "assignment" and buffers or {}) do
    if library.uses(statement, buffer) then return true end
  end
  return false
end

---Starts a long loop at a multiple of the lanes, so that its stores are as aligned as their array.
---@param script Script
---@param machine Machine
---@param loop Loop
---@param handle Handle
---@return Handle
local function align(script, machine, loop, handle)
  local first, lanes = handle:bounds(), cost.lanes_for(machine, loop)
  local is_off = math.type(first) == "integer" and first > 0 and first < lanes
  if not is_off or loop.trips < LONG * lanes then return handle end
  for _, access in ipairs(tree.accesses(loop)) do
    if access.is_write and (access.rank > 1 or access.subscripts[1] ~= loop.counter) then
      return handle
    end
  end
  script:comment("Vectors start where the arrays are likely to be aligned.")
  return select(2, script:step({ "head", "aligned" }, "cut", handle, tostring(lanes)))
end

---@param script Script
---@param machine Machine
---@param nest Loop
---@param loop Loop
---@param vectors integer
local function vectorize_alone(script, machine, nest, loop, vectors)
  local handle = loop.handle
  if is_clamped(nest, loop.counter) then
    script:comment("Away from the edges, no subscript needs its clamp.")
    handle = script:step({ "interior" }, "peel_edges", handle)
  end
  if script.is_trial then return vectorize(script, handle, vectors) end
  if sums_in_place(nest, loop.counter) then
    script:try(function()
      if not script:step({}, "hold_sums", handle)[1] then script:give_up("none can be held") end
    end)
  end
  if machine.allowed.approximate then apply_identities(script, handle) end
  if not loop.loops[1] then handle = align(script, machine, loop, handle) end
  local shuffled, whole = shuffled_in(nest, loop.counter), handle
  if shuffled[1] and vectors == 1 and not library.totals(handle)[1] then
    -- A tail of such rows would be put together lane by lane, which is no faster than a plain loop.
    local lanes = cost.lanes_for(machine, nest)
    handle, whole = script:step({ "", "" }, "split", handle, lanes, { tail = "cut" })
  end
  vectorize(script, whole, vectors)
  if not shuffled[1] and handle:exists() then
    script.vector_loops[handle] = vectors * cost.lanes_for(machine, nest)
  end
  if shuffled[1] and handle:exists() and is_piecemeal(handle, shuffled) then
    script:give_up("the target cannot load such rows, and the compiler may do better")
  end
end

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
        for n, loop in ipairs(loops) do names[n], is_new = loop.counter, is_new or loop ~= chain[n] end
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
---@param vectors integer? nil for scalars
local function jam_rows(script, rows, columns, jam, vectors)
  if script.is_trial then
    script:require("reorder", columns.handle, rows.handle)
    return vectorize(script, vectors and columns.handle, 1)
  end
  script:comment(vectors and "Several iterations of '%s' at once share their loads and stores."
    or "Each step waits for the last, so several iterations of '%s' run side by side.", rows.counter)
  local is_whole = rows.is_fixed and math.abs(rows.trips - jam) < 0.5
  local count = is_whole and jam or script:choice("rows", jam, { 2, 3, 4, 6, 8 })
  local several, single = script:step({ "several", "single" }, "jam", rows.handle, count)
  if not vectors then return end
  vectorize(script, several, vectors)
  vectorize(script, single, vectors)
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
  local lanes = can_store(nest, columns.counter) and cost.lanes_for(machine, nest)
  local has_call = false
  for _, statement in ipairs(body) do
    operations = operations + #statement.operations
    for _, operation in ipairs(statement.operations) do
      has_call = has_call or machine.is_call(operation.op)
    end
  end
  local can_jam = rows and place.blocks >= 0 and not is_clamped(nest, columns.counter)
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
      if is_new and (copies == 1 or copies * operations <= MOST_OPERATIONS and not place.is_intricate) then
        levels[#levels] = vectors > 0 and { columns, width = vectors * lanes, lanes = lanes } or { columns }
        local cycles = cost.in_core(machine, tree.nest(levels, body)) + misses
        cycles = cycles * (1 + PER_COPY * copies) * (vectors == 0 and jam > 1 and SCALAR_JAM or 1)
        if has_call and copies == 1 then cycles = cycles * LONE_CALL end
        offer({
          name = ("%s jam %d vectors %d"):format(order.name, jam, vectors),
          family = ("%s %s %s"):format(order.name, jam > 1, vectors > 0),
          cycles = nest.runs * cycles,
          margin = (order.is_new and 1.05 or 1) * (jam > 1 and 1.03 or 1),
          price = jam > 1 and 0.015 or 0.004,
          apply = function(script)
            reorder(script, order)
            if jam > 1 then return jam_rows(script, rows, columns, jam, vectors > 0 and vectors or nil) end
            if vectors > 0 then vectorize_alone(script, machine, nest, columns, vectors) end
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
  if lanes and loop.loops[1] and is_square and can_store(loop, loop.counter) then
    local proposed = tree.nest({ { loop, width = lanes, lanes = lanes } }, loop.body)
    offer({
      name = "outer lanes",
      margin = 1.03,
      cycles = loop.runs * cost.of_nest(search.machine, proposed, place.level),
      apply = function(script)
        script:comment("Each lane takes an iteration of '%s', with the loops inside it.", loop.counter)
        vectorize_alone(script, search.machine, loop, loop, 1)
      end,
    })
  end
end
