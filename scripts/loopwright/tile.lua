---Splits nested loops, and puts all the outer halves outside all the inner ones.
---@param k Kernel
---@param loops Name[] in the order wanted, outermost first
---@param sizes integer[] one for each loop
---@return Handle[] outer
---@return Handle[] inner
return function(k, loops, sizes)
  if type(loops) ~= "table" or type(sizes) ~= "table" or #loops == 0 or #loops ~= #sizes then
    error('tile needs a list of loops and a size for each: k:tile({"i", "j"}, {32, 32})')
  end
  local handles, outer, inner = {}, {}, {}
  for n, loop in ipairs(loops) do handles[n] = k:loop(loop) end
  for n, loop in ipairs(handles) do outer[n], inner[n] = k:split(loop, sizes[n]) end
  local order = table.move(inner, 1, #inner, #outer + 1, { table.unpack(outer) })
  if #order == 2 * #loops then k:reorder(table.unpack(order)) end
  return outer, inner
end
