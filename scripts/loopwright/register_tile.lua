local micro_kernel = require("loopwright.register_tile.micro_kernel")
local nest = require("loopwright.nest")

---Where a loop in a strip ends for one row.
---@param rows Handle
---@param loop Handle
---@param row integer
---@return string
local function end_for(rows, loop, row)
  local counter = "%f[%w_]" .. rows:name() .. "%f[^%w_]"
  return ("(%s)"):format((tostring(select(2, loop:bounds())):gsub(counter, row)))
end

---Where a loop in a strip ends later for some rows than for others, leaves it the iterations that
---all have. The others follow, a row at a time.
---@param k Kernel
---@param rows Handle
---@param loop Handle the columns, or a depth
local function square_off(k, rows, loop)
  local least = end_for(rows, loop, 0)
  if not loop:proves(("%s <= %s"):format(least, select(2, loop:bounds()))) then
    least = end_for(rows, loop, rows:extent() - 1)
  end
  local _, ragged = k:cut(loop, least)
  if not ragged then return end
  while ragged:parent() ~= rows do ragged = k:separate(ragged) end
  k:separate(ragged)
  k:vectorize(ragged)
end

---Cuts the columns of a strip into whole tiles and spare columns. If rows differ in length but end
---in the same vector, as on a diagonal, the spare columns hold all those ends.
---@param k Kernel
---@param rows Handle
---@param columns Handle
---@param width integer
---@param lanes integer
---@return Handle? tiles
---@return Handle? whole the columns of one tile
---@return Handle? edge
---@return string|integer|nil spare how many columns the edge has in the first row
local function cut_columns(k, rows, columns, width, lanes)
  local options = { tail = "cut", outer = columns:name() .. "_tile" }
  if nest.end_follows(columns, rows:name()) then
    local first, upper = end_for(rows, columns, 0), select(2, columns:bounds())
    local alike = "%s > 0 && %s > 0 && (%s - 1) / %d == (%s - 1) / %d"
    if columns:bounds() == 0
      and columns:proves(alike:format(first, upper, first, lanes, upper, lanes)) then
      local start = ("(%s - 1) / %d * %d"):format(first, width, width)
      local before, edge = k:cut(columns, start)
      nest.start_at_zero(edge)
      local tiles, whole
      if before then tiles, whole = k:split(before, width, options) end
      return tiles, whole, edge, first .. " - " .. start
    end
    square_off(k, rows, columns)
  end
  local tiles, whole, edge = k:split(columns, width, options)
  return tiles, whole, edge, edge and (edge:extent())
end

---Covers one strip of rows with tiles.
---@param k Kernel
---@param rows Handle the loop over the strip's rows, around the loop over columns
---@param tile Tile
---@param vector Vector
local function tile_strip(k, rows, tile, vector)
  local columns = rows:body()[1]
  if tile.rows == 1 then
    -- Nothing depends on the counter of this loop.
    k:unroll(rows)
    rows = k:add_loop(columns, 1)
  end
  for _, depth in ipairs(micro_kernel.depths(columns)) do
    if nest.end_follows(depth, rows:name()) then square_off(k, rows, depth) end
  end
  local tiles, whole, edge, spare =
    cut_columns(k, rows, columns, tile.vectors * vector.lanes, vector.lanes)
  edge = edge and k:separate(edge)
  if whole then
    k:reorder(tiles, rows)
    local depth = micro_kernel.make(k, rows, tile.vectors, vector)
    if tile.unroll then k:unroll(depth, { hint = tile.unroll }) end
  end
  -- The spare columns get the narrowest tile that holds them, with its last vector masked.
  for vectors = tile.vectors, 1, -1 do
    if not edge then break end
    local fitting
    fitting, edge = k:specialize(edge, ("%s > %d"):format(spare, (vectors - 1) * vector.lanes))
    if fitting then micro_kernel.make(k, fitting, vectors, vector) end
  end
end

---Folds into the update the locals that lead up to it, as in `d = a - b; sum += d * d`.
---@param depth Handle
local function substitute_temporaries(depth)
  local declared, definitions = {}, {}
  for _, statement in ipairs(depth:body()) do
    if statement:kind() == "declaration" then
      declared[statement:name()] = true
    elseif statement:kind() == "assignment" and declared[statement:writes()[1].buffer] then
      definitions[#definitions + 1] = statement
    end
  end
  for _, definition in ipairs(definitions) do definition:substitute() end
end

---@class Tile
---@field rows integer
---@field vectors integer across a row
---@field unroll integer? how many times the compiler should unroll the depth

---Keeps a tile of what a nest accumulates in registers, while the inner loops run. The nest is
---`rows { columns { before; depth... { update } after } }`, and columns are contiguous.
---@param k Kernel
---@param loop Name the loop over rows
---@param tiles Tile[] each takes the rows that the one before leaves
---@return Handle[] strips for each tile that can run, the loop over its strips of rows
---@return Handle? rest the plain loop over the rows that the last tile leaves
return function(k, loop, tiles)
  if type(tiles) ~= "table" or type(tiles[1]) ~= "table" then
    error('register_tile needs a list of tiles: k:register_tile("i", {{rows = 4, vectors = 2}})')
  end
  local rest = k:loop(loop)
  local goal = ("tile '%s' in registers"):format(rest:name())
  local columns = nest.loops(rest)[2]
  local depths = columns and micro_kernel.depths(columns) or {}
  if depths[1] then substitute_temporaries(depths[#depths]) end
  local written = depths[1] and depths[1]:writes()[1]
  if not written then
    rest:refuse(goal, "it must hold a loop over columns, and that a loop that accumulates")
  end
  local vector = target.vectors[written.type]
  if not vector then
    rest:refuse(goal, ("%s has no vectors of %s"):format(target.name, written.type))
  end
  -- A tile of an array may be fetched only if the depth touches it.
  for _, depth in ipairs(#columns:body() == 1 and depths or {}) do
    if not nest.end_follows(depth, rest:name()) then nest.skip_if_empty(rest, depth) end
  end

  local name, strips = rest:name(), {}
  for _, tile in ipairs(tiles) do
    if math.type(tile.rows) ~= "integer" or math.type(tile.vectors) ~= "integer" then
      error("a tile needs whole numbers of 'rows' and 'vectors'")
    end
    local strip, rows
    local options = { tail = "cut", outer = name .. tile.rows, inner = "r" }
    strip, rows, rest = k:split(rest, tile.rows, options)
    if strip then
      strips[#strips + 1] = strip
      tile_strip(k, rows, tile, vector)
    end
    if not rest then break end
  end
  return strips, rest
end
