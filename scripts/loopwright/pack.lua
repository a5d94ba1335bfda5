local nest = require("loopwright.nest")

---Copies the part of `buffer` that `loop` reads into panels that are `width` elements wide, each
---contiguous. The copying is vectorized where the target allows.
---@param k Kernel
---@param loop Name
---@param buffer Name
---@param width integer
---@param options? { name: string? }
---@return Handle declaration
---@return Handle? filling the outermost loop that fills it
return function(k, loop, buffer, width, options)
  if math.type(width) ~= "integer" or width < 1 then
    error('pack needs the width of a panel: k:pack("i", "B", 16)')
  end
  local name = options and options.name or (type(buffer) == "string" and buffer .. "_packed" or nil)
  local packed, copy_in, copy_out = k:stage(loop, buffer, { name = name })

  local rank = #packed:extents()
  if rank == 0 then return packed, copy_in end
  local rows, padding = "", { 0, 0 }
  for dimension = 1, rank - 1 do
    rows = rows .. ("row%d, "):format(dimension)
    padding[#padding + 1] = 0
  end
  -- One spare row keeps the panels from starting in the same cache set.
  if rank > 1 then padding[2] = 1 end
  local map = ("%scolumn -> column / %d, %scolumn %% %d"):format(rows, width, rows, width)
  k:layout(packed, map, { pad = padding })

  for _, copy in pairs({ copy_in, copy_out }) do
    for _, columns in ipairs(nest.innermost(copy)) do
      local _, whole, rest = k:split(columns, width, { tail = "cut", outer = "panel" })
      for _, part in pairs({ whole, rest }) do
        k:try(k.vectorize, k, part)
      end
    end
  end
  while copy_in and copy_in:kind() == "if" do copy_in = copy_in:body()[1] end
  return packed, copy_in
end
