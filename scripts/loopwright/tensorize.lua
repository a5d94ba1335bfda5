local instructions = require("loopwright.tensorize.instructions")
local nest = require("loopwright.nest")
local operands = require("loopwright.tensorize.operands")

local USAGE = 'tensorize takes whole numbers: k:tensorize("i", {tiles = {2, 2}, copies = {2, 4}})'

---@param pair any
---@return integer, integer
local function two_counts(pair)
  if type(pair) ~= "table" or #pair ~= 2 then error(USAGE) end
  for _, count in ipairs(pair) do
    if math.type(count) ~= "integer" or count < 1 then error(USAGE) end
  end
  return pair[1], pair[2]
end

---Gives what stands before and after the depth, such as `sum = 0` and `c[i][j] = sum`, nests of its
---own. The locals that join them become arrays over the rows and columns.
---@param k Kernel
---@param rows Handle
---@return Handle rows of the nest that holds the depth
local function isolate(k, rows)
  local loops = nest.loops(rows)
  if #loops ~= 2 then return rows end
  local depth, before, is_followed
  for _, statement in ipairs(loops[2]:body()) do
    if statement:kind() == "declaration" then
      k:expand(statement)
      k:expand(statement)
    elseif depth then
      is_followed = true
    elseif statement:kind() == "loop" then
      depth = statement
    else
      before = statement
    end
  end
  if not depth then return rows end
  if is_followed then k:fission((k:fission(depth))) end
  return before and select(2, k:fission((k:fission(before)))) or rows
end

---@param loops Handle[] rows, columns and depths
---@return Product
---@return table<string, string> buffers the result's, the left and the right
---@return table<string, boolean> crossed whether a factor lies across what the instruction takes
local function recognise(loops)
  local rows = loops[1]
  local goal = ("tensorize '%s'"):format(rows:name())
  local result, left, right = rows:writes()[1], nil, nil
  for _, read in ipairs(#loops >= 3 and result and rows:reads() or {}) do
    if read.buffer ~= result.buffer and nest.varies(read, rows) then left = read end
    if read.buffer ~= result.buffer and nest.varies(read, loops[2]) then right = read end
  end
  if not left or not right or left.buffer == right.buffer or #rows:writes() > 1 then
    rows:refuse(goal, "it must hold a loop over columns, and that loops that sum the products of "
      .. "two arrays")
  end
  local product = instructions.product(result.type, left.type, right.type)
  if not product then
    rows:refuse(goal, ("%s has no matrix instruction for %s += %s * %s"):format(target.name,
      result.type, left.type, right.type))
  end
  local function follows(element, loop) return nest.varies(element.parts[#element.parts], loop) end
  return product,
    { result = result.buffer, left = left.buffer, right = right.buffer },
    { left = follows(left, rows) ~= (product.depth == nil), right = not follows(right, loops[2]) }
end

---Leaves in a perfect nest only as many iterations of one loop as make whole tiles.
---@param loops Handle[]
---@param level integer
---@param size integer
---@return Handle? rest a nest that follows it, with the other iterations
local function trim(loops, level, size)
  local loop = loops[level]
  local _, rest = loop:cut(("(%s) / %d * %d"):format(loop:extent(), size, size))
  if not loop:exists() then rest:refuse("tensorize its nest", "it is shorter than a tile") end
  for inner = rest and level or 1, 2, -1 do
    _, rest = loops[inner]:fission()
  end
  return rest
end

---Puts a nest under the condition that all its loops run, so that its operands may be copied.
---@param loops Handle[]
local function skip_if_empty(loops)
  local tests = {}
  for _, loop in ipairs(loops) do
    local runs = ("%s > 0"):format((loop:extent()))
    if not loops[1]:proves(runs) then tests[#tests + 1] = runs end
  end
  if #tests > 0 then loops[1]:specialize(table.concat(tests, " && ")) end
end

---@class Tensorizing
---@field tiles integer[]? how many tiles of the result to keep, down and across; {1, 1} by default
---@field copies integer[]? how many blocks of the result, and of each factor, take turns in memory,
---so that moves overlap the arithmetic; {1, 1} by default

---Runs a contraction on the target's matrix instruction. The nest is
---`rows { columns { depth... { result += left * right } } }`. Other statements in it stay plain.
---@param k Kernel
---@param loop Name the loop over rows
---@param options? Tensorizing
---@return Handle blocks the outermost loop over blocks of the result
---@return Handle[] rests plain nests for the edges, if the instruction takes only whole tiles
return function(k, loop, options)
  options = options or {}
  if type(options) ~= "table" then error(USAGE) end
  local down, across = two_counts(options.tiles or { 1, 1 })
  local results, factors = two_counts(options.copies or { 1, 1 })
  local loops = nest.loops(isolate(k, k:loop(loop)))
  local product, buffers, crossed = recognise(loops)
  local block = { down * product.height, across * product.width }
  local rests, tail = {}, { tail = product.fixed and "perfect" or "guard" }

  for _, each in ipairs(loops) do nest.start_at_zero(each) end
  if product.fixed then
    if product.depth then rests[#rests + 1] = trim(loops, #loops, product.depth) end
    for level = 2, 1, -1 do rests[#rests + 1] = trim(loops, level, block[level]) end
  end
  for _, rest in ipairs(crossed.right and {} or rests) do
    -- With the columns innermost, a compiler can vectorize the edges.
    local order = nest.loops(rest)
    table.insert(order, table.remove(order, 2))
    k:try(k.reorder, k, table.unpack(order))
  end
  skip_if_empty(loops)

  -- blocks { depths { tiles { one instruction } } }
  local blocks, tiles, within =
    k:tile({ loops[1], loops[2] }, block, { product.height, product.width }, tail)
  local depths = { table.unpack(loops, 3) }
  if product.depth then within[3] = select(2, k:split(loops[#loops], product.depth, tail)) end
  if product.group then
    within[4] = select(2, k:split(within[3], product.group, tail))
    blocks = { blocks[2], blocks[1] }
  end
  local order, counters = {}, {}
  for _, part in ipairs({ blocks, depths, tiles, within }) do
    table.move(part, 1, #part, #order + 1, order)
  end
  k:reorder(table.unpack(order))
  for n, depth in ipairs(depths) do counters[n] = depth:name() end

  -- An outer product's left factor is packed a strip at a time; any other, before the unit starts.
  if crossed.left then
    buffers.left = operands.transpose(blocks[product.depth and 1 or 2], buffers.left)
  end
  if crossed.right then buffers.right = operands.transpose(blocks[1], buffers.right) end
  if product.group then
    buffers.right = operands.interleave(blocks[2], buffers.right, product.group)
  end
  local unrolled = target.unit.memories[product.result.memory].numbered and { tiles[1], tiles[2] }
    or {}
  for turn, role in ipairs({ "left", "right", "result" }) do
    local is_result = role == "result"
    local choosing = product[role].memory
        and operands.stage(k, is_result and depths[1] or tiles[1], product[role], {
          buffer = buffers[role],
          name = role,
          turn = turn,
          ring = is_result and blocks[2]:name() or table.concat(counters, " + "),
          copies = is_result and results or factors,
        })
      or {}
    table.move(choosing, 1, #choosing, #unrolled + 1, unrolled)
  end
  k:replace(within[1], product.name)
  k:hoist_configuration(blocks[1])
  for n = #unrolled, 1, -1 do k:unroll(unrolled[n]) end
  return blocks[1], rests
end
