---The value of a bound at the first or the last iteration of a block, whichever makes `relation`
---hold between that value and the bound. Nil if the bound does not follow the counter.
---@param loop Handle
---@param bound string|integer
---@param relation string
---@param counter string
---@param size integer
---@return string?
local function extreme(loop, bound, relation, counter, size)
  local word = "%f[%w_]" .. counter .. "%f[^%w_]"
  if not tostring(bound):find(word) then return nil end
  for _, iteration in ipairs({ 0, size - 1 }) do
    local value = tostring(bound):gsub(word, iteration)
    if loop:proves(("%s %s %s"):format(value, relation, bound)) then return value end
  end
end

---Cuts from each loop in a statement the iterations that only some of the block's have.
---@param k Kernel
---@param statement Handle
---@param counter string
---@param size integer
local function square_off(k, statement, counter, size)
  for _, loop in ipairs(statement:body()) do
    local parts = { loop }
    if loop:kind() == "loop" then
      local first, beyond = loop:bounds()
      local latest_start = extreme(loop, first, ">=", counter, size)
      local earliest_end = extreme(loop, beyond, "<=", counter, size)
      if latest_start then parts = { k:cut(loop, latest_start) } end
      local last = latest_start and 2 or 1
      if earliest_end and parts[last] then
        parts[last], parts[last + 1] = k:cut(parts[last], earliest_end)
      end
    end
    for _, part in pairs(parts) do square_off(k, part, counter, size) end
  end
end

---Runs a nest in blocks of one loop's iterations, and cuts each block into nests that are as
---perfect as can be. A triangle becomes a rectangle and a small triangle.
---@param k Kernel
---@param name Name
---@param size integer
---@param options? { tail: string?, outside: Name? } `outside` is a loop around it, with nothing
---else between them, that goes inside the blocks too
---@return Handle blocks
---@return Handle[] pieces the nests in a block
---@return Handle? tail
return function(k, name, size, options)
  options = options or {}
  local blocks, within, tail = k:split(name, size, { tail = options.tail })
  if not within then return blocks, {}, tail end
  square_off(k, within, within:name(), size)
  if options.outside then
    local top = k:loop(options.outside)
    while top:parent() ~= blocks do
      if not blocks:parent() then error("'outside' must name a loop around this one") end
      k:reorder(blocks, blocks:parent())
    end
    within = top
  end
  return blocks, k:fission_all(within), tail
end
