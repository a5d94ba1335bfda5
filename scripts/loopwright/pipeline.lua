local nest = require("loopwright.nest")

---Whether any of `statements` reads or writes the local.
---@param statements Handle[]
---@param name string
---@return boolean
local function uses(statements, name)
  for _, statement in ipairs(statements) do
    if nest.uses(statement, name) then return true end
  end
  return false
end

---Software pipelining: runs a loop's body, up to and with `last`, some iterations ahead of the
---rest. The locals that carry values from one part to the other become rings.
---@param k Kernel
---@param last Name directly inside the loop
---@param distance? integer 1 by default
---@return Handle? steady the loop that runs both parts
---@return Handle ... the prologue and the epilogue
return function(k, last, distance)
  distance = distance or 1
  if math.type(distance) ~= "integer" or distance < 1 then
    error('pipeline needs a distance from 1 up: k:pipeline("t = _", 2)')
  end
  if type(last) == "string" then last = k:find(last) end
  local loop = last:parent()
  if not loop or loop:kind() ~= "loop" then
    last:refuse("pipeline its loop", "it is not directly inside a loop")
  end
  nest.start_at_zero(loop)

  local early, late = {}, {}
  local part = early
  for _, statement in ipairs(loop:body()) do
    part[#part + 1] = statement
    if statement == last then part = late end
  end
  local carried = {}
  for _, statement in ipairs(early) do
    local name = statement:kind() == "declaration" and statement:name()
    if name and uses(early, name) and uses(late, name) then carried[#carried + 1] = statement end
  end

  for _, declaration in ipairs(carried) do k:expand(declaration) end
  local first, second = k:fission(last)
  local loops = table.pack(k:fuse(first, second, { shift = distance }))
  for _, declaration in ipairs(carried) do k:fold(declaration, distance + 1) end
  return table.unpack(loops, 1, loops.n)
end
