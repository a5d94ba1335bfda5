-- Looking at loop nests, for operators to share.

local nest = {}

---The loop and those perfectly nested in it, outermost first.
---@param loop Handle
---@return Handle[]
function nest.loops(loop)
  local loops = { loop }
  local body = loop:body()
  while #body == 1 and body[1]:kind() == "loop" do
    loops[#loops + 1] = body[1]
    body = body[1]:body()
  end
  return loops
end

---The loops in a statement, itself included, that hold no other loop.
---@param statement Handle
---@return Handle[]
function nest.innermost(statement)
  local found = {}
  for _, branch in ipairs({ statement:body(), statement:otherwise() }) do
    for _, inner in ipairs(branch) do
      local loops = nest.innermost(inner)
      table.move(loops, 1, #loops, #found + 1, found)
    end
  end
  if #found == 0 and statement:kind() == "loop" then return { statement } end
  return found
end

---The declarations in a statement, at any depth.
---@param statement Handle
---@return Handle[]
function nest.declarations(statement)
  local found = statement:kind() == "declaration" and { statement } or {}
  for _, branch in ipairs({ statement:body(), statement:otherwise() }) do
    for _, inner in ipairs(branch) do
      local own = nest.declarations(inner)
      table.move(own, 1, #own, #found + 1, found)
    end
  end
  return found
end

---@param expression Expression
---@param loop Handle
---@return boolean
function nest.varies(expression, loop)
  for _, other in ipairs(expression.loops) do
    if other == loop then return true end
  end
  return false
end

---What every iteration of a loop writes, its own locals apart: one element for each buffer.
---@param loop Handle
---@return Expression[]
function nest.totals(loop)
  local seen, totals = {}, {}
  for _, declaration in ipairs(nest.declarations(loop)) do seen[declaration:name()] = true end
  for _, written in ipairs(loop:writes()) do
    if not seen[written.buffer] and not nest.varies(written, loop) then
      totals[#totals + 1] = written
    end
    seen[written.buffer] = true
  end
  return totals
end

---Whether the end of a loop depends on a counter.
---@param loop Handle
---@param counter string
---@return boolean
function nest.end_follows(loop, counter)
  return tostring(select(2, loop:bounds())):find("%f[%w_]" .. counter .. "%f[^%w_]") ~= nil
end

---A name for locals that hold parts of an element's buffer.
---@param element Expression
---@return string
function nest.stem(element) return element.buffer:lower():match("[%a_][%w_]*$") or "v" end

---Puts `statement` under the condition that `loop` runs, unless that is known already.
---@param statement Handle the loop, or one that holds only it and does not change its bounds
---@param loop Handle
function nest.skip_if_empty(statement, loop)
  local runs = ("%s > 0"):format((loop:extent()))
  if not statement:proves(runs) then statement:specialize(runs) end
end

---Whether a statement reads or writes a buffer of this name.
---@param statement Handle
---@param name string
---@return boolean
function nest.uses(statement, name)
  for _, elements in ipairs({ statement:reads(), statement:writes() }) do
    for _, element in ipairs(elements) do
      if element.buffer == name then return true end
    end
  end
  return false
end

---Shifts a loop so that it counts from 0.
---@param loop Handle
function nest.start_at_zero(loop)
  if loop:bounds() ~= 0 then loop:shift("-_first") end
end

---Gives a loop whose trip count has a constant limit that count; spare iterations do nothing.
---@param loop Handle
function nest.square(loop)
  local count, most = loop:extent()
  if most and count ~= most then loop:widen("_first", "_first + " .. most) end
end

---The inverse of `widen`: takes comparisons of the counter from a condition into the bounds.
---@param loop Handle one that holds only an `if`, in which the counter has the factor 1
---@return Handle? loop nil if it never runs
function nest.narrow(loop)
  local body = loop:body()
  if #body ~= 1 or body[1]:kind() ~= "if" then return loop end
  local pending, counter = { body[1]:condition() }, "%f[%w_]" .. loop:name() .. "%f[^%w_]"
  while pending[1] and loop do
    local test = table.remove(pending)
    local excess = ({ ["<"] = 0, [">="] = 0, ["<="] = 1, [">"] = 1 })[test.op]
    if test.op == "&&" then
      table.move(test.parts, 1, #test.parts, #pending + 1, pending)
    elseif excess and nest.varies(test.parts[1], loop) and not nest.varies(test.parts[2], loop) then
      local offset = test.parts[1].text:gsub(counter, "0")
      local below, above = loop:cut(("%s - (%s) + %d"):format(test.parts[2].text, offset, excess))
      loop = below or above
    end
  end
  return loop
end

---Makes one loop of a perfect nest. All its loops but the first need a constant limit.
---@param k Kernel
---@param loops Handle[] outermost first
---@param name string of the counter, if there are several
---@return Handle
function nest.flatten(k, loops, name)
  local flat = loops[#loops]
  nest.square(flat)
  for n = #loops - 1, 1, -1 do
    nest.square(loops[n])
    if flat:parent() ~= loops[n] then flat = k:unswitch(flat:parent(), { into = flat }) end
    flat = k:collapse(loops[n], flat, { name = name })
  end
  return flat
end

---Moves `loop` inward until it holds no other loop, cutting its body apart where it must.
---@param k Kernel
---@param loop Handle
---@param expand fun(declaration: Handle) gives each iteration its own copy of a local
---@return Handle[] pieces the loops that it became, in order
function nest.sink(k, loop, expand)
  local statements = {}
  for _, statement in ipairs(loop:body()) do
    if statement:kind() == "declaration" then
      expand(statement)
    else
      statements[#statements + 1] = statement
    end
  end
  local pieces = {}
  for n, statement in ipairs(statements) do
    local piece = n < #statements and k:fission(statement) or statement:parent()
    local sunk = { piece }
    if statement:kind() == "loop" then
      k:reorder(statement, piece)
      sunk = nest.sink(k, piece, expand)
    end
    table.move(sunk, 1, #sunk, #pieces + 1, pieces)
  end
  return pieces
end

return nest
