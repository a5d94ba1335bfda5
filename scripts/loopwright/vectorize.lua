local Body = require("loopwright.vectorize.body")
local dot_products = require("loopwright.vectorize.dot_products")
local mask_conditions = require("loopwright.vectorize.conditions")
local narrow = require("loopwright.vectorize.narrow")
local nest = require("loopwright.nest")
local Selector = require("loopwright.vectorize.selection")
local several = require("loopwright.vectorize.several")

-- A loop of at most this many vectors is unrolled.
local MOST_UNROLLED = 4

---Moves into the loop each scalar from outside that no iteration needs from another.
---@param k Kernel
---@param body Body
local function privatize(k, body)
  for _, written in ipairs(body.loop:writes()) do
    if not written.parts and not body.own[written.buffer] then
      for _, found in ipairs(k:find_all(written.buffer)) do
        local is_moved = found:kind() == "declaration"
          and k:try(k.move, k, found, body.loop:body()[1])
        if is_moved then body.own[written.buffer] = true end
      end
    end
  end
end

---Gives each lane a partial result for an element that all lanes update.
---@param selector Selector
---@param body Body
---@param written Expression
---@param around Handle? the statement to merge them after, if not the loop
---@return Sum? sum unless the partial results are arrays, which stay in memory
local function accumulate(selector, body, written, around)
  local k, name = selector.k, written.buffer:lower()
  local options = { count = selector.lanes, name = name .. "_acc", around = around }
  local partials, start, merge = k:partial(body.loop, written.buffer, options)
  local others = {}
  for dimension = 2, #partials:extents() do others[#others + 1] = "d" .. dimension end
  if #others > 0 then
    local list = table.concat(others, ", ")
    k:layout(partials, ("lane, %s -> %s, lane"):format(list, list))
    return nil
  end
  selector.accumulators[options.name] = true
  return { partials = partials, start = start, merge = merge, total = written }
end

---Unrolls a short loop over vectors, doing only once what is the same for all of them.
---@param k Kernel
---@param loop Handle
---@param instructions Handle[]
local function unroll(k, loop, instructions)
  for _, instruction in ipairs(instructions) do
    local is_invariant = instruction:parent() == loop
    for _, read in ipairs(instruction:reads()) do
      is_invariant = is_invariant and not nest.varies(read, loop) and not read.memory
    end
    if is_invariant then k:try(k.hoist, k, instruction) end
  end
  k:unroll(loop)
end

---Vectorizes a loop whose reductions have their partial results already.
---@param selector Selector
---@param loop Handle
local function cover(selector, loop)
  local k, lanes = selector.k, selector.lanes
  mask_conditions(k, Body.of(loop), selector.goal)

  local count, most = loop:extent()
  local tail = loop
  if not most or most > lanes then
    local vectors, full
    vectors, full, tail = k:split(loop, lanes, { tail = "cut" })
    local instructions = full and selector:one_vector(full)
    if math.type(count) == "integer" and count <= MOST_UNROLLED * lanes then
      unroll(k, vectors, instructions)
    end
  end
  if tail then
    nest.skip_if_empty(tail, tail)
    if not tail:exists() then return end
    if selector.interleaves and not next(selector.accumulators) then
      k:try(selector.one_vector, selector, tail)
    else
      selector:one_vector(tail)
    end
  end
end

---@param k Kernel
---@param loop Handle
---@param goal string
---@param whole table<Handle, true>? assignments that are one instruction, whatever types they use
---@param vectors integer? in each iteration
---@param most integer? lanes
local function run(k, loop, goal, whole, vectors, most)
  local body = Body.of(loop)
  local selector = Selector.of(k, body, goal, whole, most)
  local lanes, reduced, sums, tiles = selector.lanes, {}, {}, nil
  if loop:has_loaded_extent() then
    -- What is left over stays scalar: no condition on memory can promise a mask its first lane.
    tiles, loop = k:split(loop, lanes, { tail = "cut" })
    body = Body.of(loop)
  end
  for _, written in ipairs(loop:writes()) do
    if not body:varies(written) and not reduced[written.buffer] then
      reduced[written.buffer] = true
      sums[#sums + 1] = accumulate(selector, body, written, tiles)
    end
  end
  if (vectors or 1) > 1 and not tiles then
    return several(selector, loop, sums, vectors, function(part) cover(selector, part) end)
  end
  for _, sum in ipairs(sums) do
    selector:hold_partials(sum.partials, sum.start, sum.merge, sum.total)
  end
  cover(selector, loop)
end

---The same in 8 or 16 bits, if that is proved to change nothing.
---@param k Kernel
---@param loop Handle
---@param goal string
---@param vectors integer? in each iteration
---@return boolean is_done
local function run_narrow(k, loop, goal, vectors)
  for _, bits in ipairs(narrow.widths(Body.of(loop))) do
    for _, sign in ipairs({ "u", "i" }) do
      local is_done = k:try(function()
        run(k, loop, goal, narrow.apply(k, Body.of(loop), bits, sign, goal), vectors)
      end)
      if is_done then return true end
    end
  end
  return false
end

---Runs a loop's iterations in the lanes of the target's vectors, with masks for its conditions and
---its tail, and a partial result in each lane for its reductions. Loops inside it stay loops, over
---whole vectors. Refuses rather than leave a store or arithmetic on loaded values scalar; only a
---row that no instruction can fetch or count out is put together lane by lane, and only the tail of
---a loop whose trip count is read from memory stays a plain loop.
---@param k Kernel
---@param name Name
---@param options? { vectors: integer?, lanes: integer? } vectors in each iteration, each with
---partial results of its own; and the most lanes in one, which rules out 8- and 16-bit arithmetic
return function(k, name, options)
  if type(options) ~= "table" then options = { vectors = options } end
  local vectors, most = options.vectors, options.lanes
  if vectors and (math.type(vectors) ~= "integer" or vectors < 1) then
    error('vectorize takes a whole number of vectors: k:vectorize("i", {vectors = 4})')
  end
  if most and (math.type(most) ~= "integer" or most < 2) then
    error('vectorize takes a whole number of lanes: k:vectorize("i", {lanes = 4})')
  end
  local loop = k:loop(name)
  local goal = ("vectorize '%s'"):format(loop:name())
  if not loop:writes()[1] then loop:refuse(goal, "it does nothing") end
  privatize(k, Body.of(loop))
  if most then return run(k, loop, goal, nil, vectors, most) end
  local is_done = narrow.has_only_wide_locals(Body.of(loop)) and k:try(function()
    narrow.substitute_locals(k, Body.of(loop))
    local rest = dot_products.along(k, loop, goal, vectors)
    if rest == loop and not run_narrow(k, loop, goal, vectors) then
      loop:refuse(goal, "it needs 32 bits")
    end
    if rest and rest ~= loop then run(k, rest, goal) end
  end)
  local rest = not is_done and dot_products.along(k, loop, goal, vectors)
  if rest and not run_narrow(k, rest, goal, vectors) then run(k, rest, goal, nil, vectors) end
end
