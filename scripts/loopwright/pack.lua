local nest = require("loopwright.nest")

-- Rows of a panel that are filled together when it is transposed: a cache line of each column.
local ROWS_AT_ONCE = 16
local CACHE_LINE_BITS = 512

---@class Packing
---@field name string?
---@field ahead integer? unless it is transposed, prefetch the source this many rows ahead
---@field transposed boolean? the columns run along the buffer's last dimension but one
---@field along Name? as in `stage`
---@field only string? as in `stage`
---@field group integer? for a transposed copy, how many rows of a column stay side by side
---@field fill number? for a transposed copy, what the spare columns of its last panel hold

---@param k Kernel
---@param packed Handle
---@param copy Handle
---@param width integer
---@param options Packing
local function transpose(k, packed, copy, width, options)
  local rows, group = nest.innermost(copy)[1], options.group or 1
  local columns = rows:parent()
  if #packed:extents() ~= 2 or not columns or columns:kind() ~= "loop" then
    copy:refuse(("transpose '%s'"):format(packed:name()), "it is no rectangle of rows and columns")
  end
  local map = "column, row -> column / %d, row / %d, %d * (column %% %d) + row %% %d"
  k:layout(packed, map:format(width, group, group, width, group))

  local panels = { tail = options.fill and "cut" or "guard", outer = "panel" }
  local _, whole, last = k:split(columns, width, panels)
  if last then
    nest.skip_if_empty(last, last)
    k:reorder(last:body()[1], last)
    k:pad(last, width, { fill = options.fill })
  end
  if not whole then return end
  rows = whole:body()[1]
  if group > 1 then
    -- Loading a whole group before storing it lets the compiler move it as one word.
    local _, members = k:split(rows, group, { tail = "cut" })
    if not members then return end
    local copying = members:body()[1]
    k:bind(copying, "_", { name = "word" })
    k:separate(copying)
    for _, part in ipairs(rows:body()) do
      if part:kind() == "loop" then k:unroll(part) end
    end
  end
  local bands, band = k:split(rows, ROWS_AT_ONCE, { tail = "cut" })
  if not band then return end
  k:reorder(bands, whole)
  k:unroll(band, { hint = ROWS_AT_ONCE })
end

---Asks for the cache lines that a panel's row will be copied from, some rows before.
---@param panels Handle the loop around that copy
---@param source Expression what the copy reads, in the loop over `column`
---@param column string
---@param width integer
---@param ahead integer
local function fetch_ahead(panels, source, column, width, ahead)
  local first, subscripts = panels:body()[1], {}
  for _, statement in ipairs(panels:body()) do
    if not nest.uses(first, source.buffer) then first = statement end
  end
  for n, part in ipairs(source.parts) do
    subscripts[n] = n == #source.parts - 1 and ("%s + %d"):format(part.text, ahead) or part.text
  end
  local bits = tonumber(source.type:match("%d+")) or 8
  local start, line = table.concat(subscripts, ", "), CACHE_LINE_BITS // bits
  for offset = 0, width - 1, line do
    first:prefetch(source.buffer, (start:gsub("%f[%w_]" .. column .. "%f[^%w_]", offset)))
  end
end

---@param k Kernel
---@param packed Handle
---@param copies Handle[] in and out
---@param width integer
---@param ahead integer?
local function cut_into_panels(k, packed, copies, width, ahead)
  local rank = #packed:extents()
  if rank == 0 then return end
  local rows, padding = "", { 0, 0 }
  for dimension = 1, rank - 1 do
    rows = rows .. ("row%d, "):format(dimension)
    padding[#padding + 1] = 0
  end
  -- One spare row keeps the panels from starting in the same cache set.
  if rank > 1 then padding[2] = 1 end
  local map = ("%scolumn -> column / %d, %scolumn %% %d"):format(rows, width, rows, width)
  k:layout(packed, map, { pad = padding })

  for _, copy in pairs(copies) do
    for _, columns in ipairs(nest.innermost(copy)) do
      local _, whole, rest = k:split(columns, width, { tail = "cut", outer = "panel" })
      local source = ahead and whole and copy == copies[1] and whole:reads()[1]
      local column = source and whole:name()
      for _, part in pairs({ whole, rest }) do
        k:try(k.vectorize, k, part)
      end
      if source then fetch_ahead(columns, source, column, width, ahead) end
    end
  end
end

---Copies the part of `buffer` that `loop` reads into panels that are `width` elements wide, each
---contiguous. The copying is vectorized where the target allows.
---@param k Kernel
---@param loop Name
---@param buffer Name
---@param width integer
---@param options? Packing
---@return Handle declaration
---@return Handle? filling the outermost loop that fills it
return function(k, loop, buffer, width, options)
  if math.type(width) ~= "integer" or width < 1 then
    error('pack needs the width of a panel: k:pack("i", "B", 16)')
  end
  options = options or {}
  local group = options.group or 1
  if math.type(group) ~= "integer" or group < 1 then error("a group is a whole number of rows") end
  if (options.group or options.fill) and not options.transposed then
    error("'group' and 'fill' need 'transposed'")
  end
  if options.ahead and (options.transposed or math.type(options.ahead) ~= "integer") then
    error("'ahead' is a whole number of rows, and excludes 'transposed'")
  end
  local name = options.name or (type(buffer) == "string" and buffer .. "_packed" or nil)
  local staging = { name = name, along = options.along, only = options.only }
  local packed, copy_in, copy_out = k:stage(loop, buffer, staging)

  if not options.transposed then
    cut_into_panels(k, packed, { copy_in, copy_out }, width, options.ahead)
  elseif copy_out then
    copy_out:refuse(("transpose '%s'"):format(packed:name()), "the loop writes it")
  else
    transpose(k, packed, copy_in, width, options)
  end
  while copy_in and copy_in:kind() == "if" do copy_in = copy_in:body()[1] end
  return packed, copy_in
end
