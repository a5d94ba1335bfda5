local nest = require("loopwright.nest")

local USAGE = 'fuse_tiles needs the rows and columns of a tile: k:fuse_tiles("t", "y", { 4, 16 })'

---@param text string
---@param loop Handle
---@param value string
---@return string
local function with_counter(text, loop, value)
  return (text:gsub("%f[%w_]" .. loop:name() .. "%f[^%w_]", "(" .. value .. ")"))
end

---@class RowRequest an element to ask for
---@field buffer string
---@field place string

---One element for each plane of the caller's arrays that a pass walks across and down.
---@param k Kernel
---@param pass Handle[] its loops over rows and columns
---@param row string what to put for the first counter
---@param column integer and for the second
---@param requests RowRequest[]|table<string, RowRequest> added to
local function add_requests(k, pass, row, column, requests)
  local rows, columns = table.unpack(pass)
  for _, elements in ipairs({ columns:reads(), columns:writes() }) do
    for _, element in ipairs(elements) do
      local parts, texts = element.parts or {}, {}
      for d, part in ipairs(parts) do texts[d] = part.text end
      local place = table.concat(texts, ", ")
      local is_streamed = #parts > 1 and not k:exists(element.buffer) and not place:find("%[")
        and nest.varies(parts[#parts - 1], rows) and nest.varies(parts[#parts], columns)
      if is_streamed then
        local plane = element.buffer .. " " .. table.concat(texts, ", ", 1, #parts - 2)
        if not requests[plane] then
          requests[plane] = { buffer = element.buffer }
          requests[#requests + 1] = requests[plane]
        end
        requests[plane].place = with_counter(with_counter(place, columns, column), rows, row)
      end
    end
  end
end

---@param tile Handle
---@return Handle[][] passes the loops over rows and columns of each nest in it
local function passes_of(tile)
  local passes = {}
  for _, statement in ipairs(tile:body()) do
    if statement:kind() == "loop" then passes[#passes + 1] = nest.loops(statement) end
  end
  return passes
end

---Tiles a loop over rows and the one inside it, and computes in each tile the rows of a local that
---it reads. Whole tiles are vectorized and unrolled, so that those rows stay in registers.
---@param k Kernel
---@param buffer Name
---@param name Name the reader's loop over rows
---@param size integer[] the rows of a tile, and its columns, which are best one vector
---@param options? { ahead: integer? } ask for the caller's rows so many tiles further on
---@return Handle strips the loop over rows of tiles
return function(k, buffer, name, size, options)
  local height, width = table.unpack(type(size) == "table" and size or {})
  if math.type(height) ~= "integer" or math.type(width) ~= "integer" then error(USAGE) end
  local ahead = options and options.ahead or 0
  if math.type(ahead) ~= "integer" then error("fuse_tiles needs a whole number for 'ahead'") end
  local loops = nest.loops(k:loop(name))
  local function require_that(holds, reason)
    if not holds then loops[1]:refuse("fuse tiles", reason) end
  end
  require_that(#loops == 2, "it must hold just a loop over columns")
  require_that(height > 1 and width > 1, "a tile needs at least two rows and two columns")
  local whole_tiles = ("(%s) / %d"):format(loops[2]:extent(), width)
  local tiles, within = k:tile(loops, size)
  local strips, across = table.unpack(tiles)
  require_that(across and strips:exists() and across:exists(), "it makes too few tiles")
  local is_tall = ("%s >= %d"):format(within[1]:extent(), height)
  k:compute_at(buffer, across, { trim = true })
  local whole, narrow = k:cut(across, whole_tiles)
  require_that(whole, "no tile is whole")
  local short = within[1]:extent() ~= height and select(2, k:specialize(whole, is_tall))

  local passes, requests = passes_of(whole), {}
  local reader = passes[#passes][1]
  for _, pass in ipairs(passes) do
    require_that(#pass == 2 and math.type(pass[1]:extent()) == "integer",
      "each pass over a whole tile must be two loops of fixed length")
    -- The first rows of a taller pass came in with the strip above.
    local row = ("%s + %d"):format(reader:name(), pass[1]:extent() - height)
    if ahead > 0 then add_requests(k, pass, row, ahead * width, requests) end
  end
  for _, tile in pairs({ whole, narrow, short or nil }) do
    for _, pass in ipairs(passes_of(tile)) do k:vectorize(pass[#pass]) end
  end
  for _, request in ipairs(requests) do
    k:prefetch(reader:body()[1], request.buffer, request.place)
  end
  for _, pass in ipairs(passes) do k:unroll(pass[1]) end
  return strips
end
