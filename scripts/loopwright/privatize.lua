local nest = require("loopwright.nest")

---The declaration that a name refers to at a statement, if it is a local from outside it.
---@param statement Handle?
---@param name string
---@return Handle?
local function declaration_before(statement, name)
  while statement do
    local found
    for _, sibling in ipairs(statement:siblings()) do
      if sibling == statement then break end
      if sibling:kind() == "declaration" and sibling:name() == name then found = sibling end
    end
    if found then return found end
    statement = statement:parent()
  end
end

---For a scalar that other loops use too.
---@param k Kernel
---@param loop Handle
---@param declaration Handle
local function take_copy(k, loop, declaration)
  local copy, copy_in, copy_out = k:stage(loop, declaration, { name = declaration:name() .. "_" })
  if copy_in then copy_in:refuse("make it private", "the loop needs its earlier value") end
  if copy_out then k:remove(copy_out) end
  k:move(copy, loop:body()[1])
end

---@param k Kernel
---@param statement Handle
---@return integer moved
local function visit(k, statement)
  local moved, seen = 0, {}
  for _, inner in ipairs(statement:body()) do moved = moved + visit(k, inner) end
  for _, inner in ipairs(statement:otherwise()) do moved = moved + visit(k, inner) end
  if statement:kind() ~= "loop" then return moved end
  for _, own in ipairs(nest.declarations(statement)) do seen[own:name()] = true end
  for _, written in ipairs(statement:writes()) do
    local name = written.buffer
    local is_shared = not seen[name] and not nest.varies(written, statement)
    local declaration = is_shared and declaration_before(statement, name)
    seen[name] = true
    local is_moved = declaration and (k:try(k.move, k, declaration, statement:body()[1])
      or not written.parts and k:try(take_copy, k, statement, declaration))
    if is_moved then moved = moved + 1 end
  end
  return moved
end

---Declares each local that a nest writes in the innermost loop that carries no value of it from
---one iteration to the next. Old C declares them all at the top, which ties iterations together.
---@param k Kernel
---@param name Name
---@return integer moved how many declarations were moved or made
return function(k, name) return visit(k, k:loop(name)) end
