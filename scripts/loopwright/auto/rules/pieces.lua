-- Restructures an imperfect or triangular nest into pieces that the other rules can finish.

local cost = require("loopwright.auto.cost")
local traffic = require("loopwright.auto.traffic")
local tree = require("loopwright.auto.tree")

-- Rows that run side by side; rows that share a packed block; vectors in a strip of columns.
local FEW_ROWS, MANY_ROWS, NARROW, WIDE = { 4, 8 }, 48, 4, 32
-- Cycles for the scratch that may join one piece to the next.
local PIECE_START = 100
-- Iterations whose values pass through scratch from a vector loop to a scalar one.
local RUN = 256

---@param loop Loop
---@return boolean
local function is_perfect(loop)
  local chain = tree.chain(loop)
  return not chain[#chain].loops[1]
end

---Whether a loop walks along the rows of something that it writes.
---@param loop Loop
---@return boolean
local function is_columns(loop)
  for _, access in ipairs(tree.accesses(loop)) do
    if access.is_write and tree.stride(access, loop.counter) == 1 then return true end
  end
  return false
end

---Whether only some of a loop's statements have subscripts that are read from memory.
---@param loop Loop
---@return boolean
local function is_mixed(loop)
  local indirect = 0
  for _, statement in ipairs(loop.body) do
    local has_one = false
    for _, access in ipairs(statement.accesses) do has_one = has_one or access.is_indirect end
    if has_one then indirect = indirect + 1 end
  end
  return indirect > 0 and indirect < #loop.body
end

---Schedules nests that follow each other.
---@param search Search
---@param pieces Handle[]
---@param place Place
---@param descend Descent
---@return number cycles
local function descend_into(search, pieces, place, descend)
  local cycles = 0
  for _, piece in ipairs(pieces) do search.script:name(piece) end
  for _, piece in ipairs(pieces) do cycles = cycles + descend(piece, place) end
  return cycles
end

---@param search Search
---@param nest Loop
---@param loop Loop the nest, or a loop of its chain
---@param size integer
---@param place Place
---@return Proposal
local function blocking(search, nest, loop, size, place)
  local is_few = size <= FEW_ROWS[#FEW_ROWS]
  local function apply(script, descend)
    script:comment(tree.bounds_follow(loop, loop.counter)
      and "In a block of '%s', most of the triangle is a rectangle."
      or "Each part of the nest does a block of '%s' at a time.", loop.counter)
    local options = { tail = is_few and "cut" or nil }
    if loop ~= nest then options.outside = nest.handle end
    local length = is_few and size or script:choice("block", size, { size // 2, 2 * size })
    local blocks, pieces, tail = script:step({ "", loop.counter .. "_parts", "rest" }, "block",
      loop.handle, length, next(options) and options or nil)
    if loop == nest and #pieces < 2 and (not is_perfect(loop) or not loop.loops[1]) then
      script:give_up("nothing parted")
    end
    local outer = search:read(blocks)
    local misses, level = traffic.of_loop(search.machine, outer, place.level)
    if is_few and place.level > 2 then misses = misses * traffic.STREAMS end
    local inside = { level = level, blocks = is_few and 0 or place.blocks - 1, is_cut = true }
    return outer.runs * misses + descend_into(search, pieces, inside, descend)
      + descend(tail, { level = place.level, blocks = -1 })
  end
  local name = ("blocks of %d %s"):format(size, loop.counter)
  return { name = name, margin = is_few and 1.04 or 1.15, price = 0.02, apply = apply }
end

---@param search Search
---@param nest Loop
---@param place Place
---@param offer fun(proposal: Proposal)
return function(search, nest, place, offer)
  if not nest.loops[1] then
    local is_long = nest.trips >= 2 * RUN and not place.is_cut and not place.is_intricate
    if is_long and is_mixed(nest) then offer(blocking(search, nest, nest, RUN, place)) end
    return
  end
  if place.blocks < 0 then return end
  if not is_perfect(nest) and not place.is_cut then
    offer({
      name = "fission",
      margin = 1.03,
      apply = function(script, descend)
        script:comment("Apart, each part of '%s' can have its own order.", nest.counter)
        local before = nest.handle:text()
        local pieces = script:step({ nest.counter .. "_parts" }, "fission_all", nest.handle)
        if #pieces == 1 and nest.handle:text() == before then script:give_up("nothing parted") end
        local inside = { level = place.level, blocks = place.blocks, is_cut = true }
        return descend_into(search, pieces, inside, descend) + nest.runs * #pieces * PIECE_START
      end,
    })
  end
  if place.blocks == 0 then return end

  local lanes, chain = cost.lanes_for(search.machine, nest) or 1, tree.chain(nest)
  for n, loop in ipairs(chain) do
    local is_triangle, sizes = tree.bounds_follow(loop, loop.counter), {}
    if is_triangle and tree.depth(loop) > 2 then
      -- A taller block packs less often, and leaves more of the work in the triangle.
      sizes[1] = loop.trips >= 16 * MANY_ROWS and 2 * MANY_ROWS or MANY_ROWS
    elseif is_columns(loop) and (is_triangle or n > 1 or loop.loops[1]) then
      sizes[1] = (is_triangle and NARROW or WIDE) * lanes
    end
    if n == 1 and tree.depth(loop) == 2 and (is_triangle or not is_perfect(loop)) then
      table.move(FEW_ROWS, 1, #FEW_ROWS, #sizes + 1, sizes)
    end
    for _, size in ipairs(sizes) do
      if loop.trips >= 2 * size then offer(blocking(search, nest, loop, size, place)) end
    end
  end
end
