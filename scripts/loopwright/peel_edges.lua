local nest = require("loopwright.nest")

---The least value of the loop's counter at which `expression` reaches `level`, as text. Nil unless
---it only rises with the counter. Counters of inner loops stay in the text.
---@param expression Expression
---@param loop Handle
---@param level string
---@return string?
local function threshold(expression, loop, level)
  if not expression.parts then return level end
  local op, a, b = expression.op, expression.parts[1], expression.parts[2]
  if not b or (nest.varies(a, loop) and nest.varies(b, loop)) then return nil end
  if nest.varies(b, loop) then
    if op ~= "+" and op ~= "*" then return nil end
    a, b = b, a
  end
  local factor = tonumber(b.text)
  if op == "+" or op == "-" then
    return threshold(a, loop, ("%s %s (%s)"):format(level, op == "+" and "-" or "+", b.text))
  elseif op == "*" and factor and factor > 0 then
    return threshold(a, loop, ("(%s + %d) / %d"):format(level, factor - 1, factor))
  elseif op == "/" and factor and factor > 0 then
    return threshold(a, loop, ("(%s) * %d"):format(level, factor))
  elseif op == "max" or op == "min" then
    -- The other side of a clamp, which is idle in the interior too.
    return threshold(a, loop, level)
  end
end

---Whether `inner` lies inside `loop`.
---@param inner Handle?
---@param loop Handle
---@return boolean
local function is_inside(inner, loop)
  repeat inner = inner:parent() until not inner or inner == loop
  return inner == loop
end

---Adds `text` to a set, once for each end of each inner loop that `clamp` mentions.
---@param set table<string, true>
---@param text string
---@param clamp Expression
---@param loop Handle
local function add_at_ends(set, text, clamp, loop)
  local texts = { text }
  for n = #clamp.loops, 1, -1 do
    local inner = clamp.loops[n]
    if is_inside(inner, loop) then
      local first, after = inner:bounds()
      local counter, ends = "%f[%w_]" .. inner:name() .. "%f[^%w_]", {}
      for _, each in ipairs(texts) do
        ends[#ends + 1] = each:gsub(counter, function() return ("(%s)"):format(first) end)
        ends[#ends + 1] = each:gsub(counter, function() return ("(%s - 1)"):format(after) end)
      end
      texts = ends
    end
  end
  for _, each in ipairs(texts) do set[each] = true end
end

---@param set table<string, true>
---@param op string
---@return string?
local function extreme(set, op)
  local text
  for each in pairs(set) do text = text and ("%s(%s, %s)"):format(op, text, each) or each end
  return text
end

---Cuts from each end of a loop the iterations in which a subscript such as `max(x - 1, 0)` or
---`min(2 * x + 1, W - 1)` is clamped, which leaves plain subscripts in the rest.
---@param k Kernel
---@param name Name
---@return Handle interior
---@return Handle? before
---@return Handle? after
return function(k, name)
  local loop = k:loop(name)
  local starts, ends = {}, {}
  local function visit(part)
    if part.type == "index" and (part.op == "max" or part.op == "min") then
      local moving, limit = part.parts[1], part.parts[2]
      if nest.varies(limit, loop) then moving, limit = limit, moving end
      local level = part.op == "max" and limit.text or limit.text .. " + 1"
      local edge = nest.varies(moving, loop) and not nest.varies(limit, loop)
        and threshold(moving, loop, level)
      if edge then add_at_ends(part.op == "max" and starts or ends, edge, part, loop) end
    end
    for _, inner in ipairs(part.parts or {}) do visit(inner) end
  end
  for _, elements in ipairs({ loop:reads(), loop:writes() }) do
    for _, element in ipairs(elements) do visit(element) end
  end

  local interior, before, after = loop, nil, nil
  local goal = ("peel the edges of '%s'"):format(loop:name())
  if next(starts) then before, interior = k:cut(loop, extreme(starts, "max")) end
  if interior and next(ends) then interior, after = k:cut(interior, extreme(ends, "min")) end
  if not interior then (before or after):refuse(goal, "every iteration is clamped") end
  return interior, before, after
end
