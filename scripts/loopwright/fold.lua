---Makes a local's outermost dimension, or the given one, a ring of `size`.
---@param k Kernel
---@param buffer Name
---@param size integer
---@param options? { dimension: integer? } counted from 1, the outermost
return function(k, buffer, size, options)
  local declaration = k:declaration(buffer)
  local rank = #declaration:extents()
  local dimension = options and options.dimension or 1
  if math.type(size) == nil or size < 1 or size % 1 ~= 0 then
    error('fold needs the size of the ring: k:fold("t", 3)')
  end
  if math.type(dimension) ~= "integer" or dimension < 1 or dimension > rank then
    error(("'%s' has no dimension %s"):format(declaration:name(), dimension))
  end
  local old = {}
  for n = 1, rank do
    old[n] = "d" .. n
  end
  local new = { table.unpack(old) }
  new[dimension] = ("%s %% %d"):format(old[dimension], size)
  k:layout(declaration, table.concat(old, ", ") .. " -> " .. table.concat(new, ", "))
end
