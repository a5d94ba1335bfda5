local USAGE = 'tile needs a list of loops and a size for each: k:tile({"i", "j"}, {32, 32})'

---Splits nested loops, and puts all the outer halves outside all the inner ones. Each further list
---of sizes tiles the inner halves again. A last table may give a `tail`, as for `split`.
---@param k Kernel
---@param loops Name[] in the order wanted, outermost first
---@param ... integer[]|{ tail: string } for each level, largest first, a size for each loop
---@return Handle[] ... the loops of each level, outermost first, then those within a tile
return function(k, loops, ...)
  local levels, options = { ... }, nil
  if type(levels[#levels]) == "table" and levels[#levels].tail then
    options = table.remove(levels)
  end
  if type(loops) ~= "table" or #loops == 0 or #levels == 0 then error(USAGE) end
  for _, sizes in ipairs(levels) do
    if type(sizes) ~= "table" or #sizes ~= #loops then error(USAGE) end
  end

  local inner, results = {}, {}
  for n, loop in ipairs(loops) do inner[n] = k:loop(loop) end
  for level, sizes in ipairs(levels) do
    local outer, order = {}, {}
    for n = 1, #loops do
      if inner[n] and inner[n]:exists() then
        outer[n], inner[n] = k:split(inner[n], sizes[n], options)
      end
    end
    for _, half in ipairs({ outer, inner }) do
      for _, loop in pairs(half) do
        if loop:exists() then order[#order + 1] = loop end
      end
    end
    if #order == 2 * #loops then k:reorder(table.unpack(order)) end
    results[level] = outer
  end
  results[#results + 1] = inner
  return table.unpack(results)
end
