local Body = require("loopwright.vectorize.body")
local nest = require("loopwright.nest")

---@param statements Handle[]
---@param first integer
---@param last integer
---@param name string
---@return boolean
local function any_uses(statements, first, last, name)
  for n = first, last do
    if statements[n]:exists() and nest.uses(statements[n], name) then return true end
  end
  return false
end

---Whether a subscript in the statement is read from memory.
---@param statement Handle
---@return boolean
local function is_indirect(statement)
  for _, elements in ipairs({ statement:reads(), statement:writes() }) do
    for _, element in ipairs(elements) do
      for _, subscript in ipairs(element.parts or {}) do
        if Body.reads_memory(subscript) then return true end
      end
    end
  end
  return false
end

---Splits the loop after one of its statements. Scratch may grow with one size, but not with two.
---@param k Kernel
---@param statement Handle
---@return Handle first
---@return Handle second
local function cut_after(k, statement)
  local body, place = statement:siblings(), 1
  while body[place] ~= statement do place = place + 1 end
  for n = 1, place do
    local name = body[n]:kind() == "declaration" and body[n]:name()
    if name and any_uses(body, n + 1, place, name) and any_uses(body, place + 1, #body, name) then
      k:expand(body[n])
      local open = 0
      for _, extent in ipairs(body[n]:extents()) do
        if type(extent) == "string" then open = open + 1 end
      end
      if open > 1 then body[n]:refuse("split the loop", "this local would grow too large") end
    end
  end
  return k:fission(statement)
end

---The same for a statement that can run before those which tie it to earlier iterations.
---@param k Kernel
---@param statements Handle[]
---@param place integer
---@return Handle first
---@return Handle second
local function cut_off_first(k, statements, place)
  local statement = statements[place]
  if #statement:siblings() > #statements then statement:refuse("move it", "locals hold it") end
  for n = place - 1, 1, -1 do k:swap(statements[n], statement) end
  return k:fission(statement)
end

---@param k Kernel
---@param loop Handle
---@return Handle[]
local function cut_apart(k, loop)
  for _, statement in ipairs(loop:body()) do
    if statement:kind() == "loop" then cut_apart(k, statement) end
  end
  local pieces, place = { loop }, 1
  while true do
    local statements = {}
    for _, statement in ipairs(pieces[#pieces]:body()) do
      if statement:kind() ~= "declaration" then statements[#statements + 1] = statement end
    end
    local statement, following = statements[place], statements[place + 1]
    if not following then return pieces end
    local is_cut, first, second
    if nest.innermost(statement)[1] or nest.innermost(following)[1]
      or (is_indirect(statement) ~= is_indirect(following)) then
      is_cut, first, second = k:try(cut_after, k, statement)
    end
    if not is_cut and place > 1 and statement:kind() == "loop" then
      is_cut, first, second = k:try(cut_off_first, k, statements, place)
    end
    place = is_cut and 1 or place + 1
    if is_cut then
      pieces[#pieces] = first
      pieces[#pieces + 1] = second
      if not second then return pieces end
    end
  end
end

---Cuts a nest into nests that are as perfect as its dependences allow: each inner loop, and each
---run of statements between them, gets its own copy of the loops around it. Statements with loaded
---subscripts part from those without.
---@param k Kernel
---@param name Name
---@return Handle[] pieces the loops that it became, in order
return function(k, name) return cut_apart(k, k:loop(name)) end
