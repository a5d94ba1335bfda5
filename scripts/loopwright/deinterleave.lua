local nest = require("loopwright.nest")

---Array of structs to struct of arrays: makes `statement` work on a copy of `buffer` in which
---`buffer[fields * i + c]` is `copy[c][i]`.
---@param k Kernel
---@param statement Name
---@param buffer Name
---@param fields integer
---@param options? { name: string? }
---@return Handle declaration
return function(k, statement, buffer, fields, options)
  if math.type(fields) ~= "integer" or fields < 2 then
    error('deinterleave needs the number of fields: k:deinterleave("i", "p", 3)')
  end
  local name = options and options.name or (type(buffer) == "string" and buffer .. "_fields" or nil)
  local copy, copy_in, copy_out = k:stage(statement, buffer, { name = name })

  local rank = #copy:extents()
  if rank == 0 then return copy end
  local rows = ""
  for dimension = 1, rank - 1 do
    rows = rows .. ("row%d, "):format(dimension)
  end
  k:layout(copy, ("%sat -> at %% %d, %sat / %d"):format(rows, fields, rows, fields))

  -- One statement for each field takes the divisions out of the copying.
  for _, copying in pairs({ copy_in, copy_out }) do
    for _, elements in ipairs(nest.innermost(copying)) do
      local _, field = k:split(elements, fields, { tail = "cut" })
      if field then k:unroll(field) end
    end
  end
  return copy
end
