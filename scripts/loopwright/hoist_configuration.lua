---@param statements Handle[]
---@param found Handle[] gets the instructions in them that write settings, in order
---@return Handle[] found
local function writes_in(statements, found)
  for _, statement in ipairs(statements) do
    if statement:kind() == "instruction" and target.unit.configurations[statement:name()] then
      found[#found + 1] = statement
    end
    writes_in(statement:body(), found)
    writes_in(statement:otherwise(), found)
  end
  return found
end

---@param statement Handle
---@param limit Handle? the outermost statement to consider
---@return Handle? loop the nearest around it
local function loop_around(statement, limit)
  repeat
    statement = statement ~= limit and statement:parent() or nil
  until not statement or statement:kind() == "loop"
  return statement
end

---Moves each write of a setting out of as many loops as it can leave, and removes the writes that
---change nothing.
---@param k Kernel
---@param within? Name the statement to work on, which writes may leave; the whole kernel by default
return function(k, within)
  if not target.unit then return end
  local limit = type(within) == "string" and k:find(within) or within
  local writes = {}
  for _, statement in ipairs(limit and { limit } or k:find_all("_")) do
    if limit or not statement:parent() then writes_in({ statement }, writes) end
  end

  for _, write in ipairs(writes) do
    local loop = not k:try(k.remove, k, write) and loop_around(write, limit)
    while loop and k:try(k.hoist, k, write) do
      loop = loop ~= limit and loop_around(write, limit)
    end
  end
  for _, write in ipairs(writes) do
    if write:exists() then k:try(k.remove, k, write) end
  end
end
