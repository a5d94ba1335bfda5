-- Looking at a whole kernel.

local Body = require("loopwright.vectorize.body")

local MOST_LANES = 64
local MOST_ASSIGNMENTS = 1024

local code = {}

---The outermost statements of each region.
---@param k Kernel
---@return Handle[][]
function code.regions(k)
  local regions, seen, starts = {}, {}, k:loops()
  for _, statement in ipairs(starts[1] and starts or k:find_all("_[_] = _")) do
    while statement:parent() do statement = statement:parent() end
    local block = statement:siblings()
    if not seen[block[1]] then regions[#regions + 1], seen[block[1]] = block, true end
  end
  return regions
end

---Those of one kind in some statements, each before those inside it.
---@param block Handle[]
---@param kind string
---@param found Handle[]? is added to
---@return Handle[]
function code.within(block, kind, found)
  found = found or {}
  for _, statement in ipairs(block) do
    local its_kind = statement:kind()
    if its_kind == kind then found[#found + 1] = statement end
    if its_kind == "loop" or its_kind == "if" then
      code.within(statement:body(), kind, found)
      code.within(statement:otherwise(), kind, found)
    end
  end
  return found
end

---@param k Kernel
---@param kind string
---@return Handle[]
function code.statements(k, kind)
  local found = {}
  for _, block in ipairs(code.regions(k)) do code.within(block, kind, found) end
  return found
end

---@param type string such as "f32"
---@return integer
function code.bytes(type) return (tonumber(type:match("%d+")) or 8) // 8 end

---How many assignments a statement runs, if that is a constant.
---@param statement Handle
---@param loops integer how many levels of loops it may have
---@param is_inside boolean? whether it is part of such a statement
---@return number
local function work(statement, loops, is_inside)
  local kind, count = statement:kind(), 1
  if kind == "loop" then
    count = statement:extent()
    if loops == 0 or math.type(count) ~= "integer" or count > MOST_LANES then return math.huge end
    loops, is_inside = loops - 1, true
  elseif kind == "if" then
    local test = statement:condition()
    while test.op == "&&" do test = test.parts[1] end
    if not is_inside and not Body.reads_memory(test) then return math.huge end
    if not is_inside then loops = 0 end
  else
    return kind == "instruction" and math.huge or 1
  end
  local each = 0
  for _, branch in ipairs({ statement:body(), statement:otherwise() }) do
    for _, inner in ipairs(branch) do
      each = each + work(inner, loops, is_inside)
      if each == math.huge then return each end
    end
  end
  return count * each
end

---Whether it is a simple statement or a loop over lanes.
---@param statement Handle
---@return boolean
function code.is_straight(statement) return work(statement, 1) <= MOST_ASSIGNMENTS end

---Whether it is that, or a small nest with constant trip counts.
---@param statement Handle
---@return boolean
function code.is_fixed(statement) return work(statement, 4) <= MOST_ASSIGNMENTS end

---The declaration that a name means at a statement.
---@param statement Handle?
---@param name string
---@return Handle?
function code.declaration(statement, name)
  while statement do
    local found
    for _, other in ipairs(statement:siblings()) do
      if other == statement then break end
      if other:kind() == "declaration" and other:name() == name then found = other end
    end
    if found then return found end
    statement = statement:parent()
  end
end

---@param loop Handle
---@return integer
local function count_divisions(loop)
  return select(2, loop:text():match("\n.*"):gsub("[%%/]", ""))
end

---Collapses two loops if the body then needs only the new counter.
---@param k Kernel
---@param outer Handle
---@param inner Handle
function code.collapse(k, outer, inner)
  local divisions, name = count_divisions(inner), outer:name()
  -- A loop that stepped a pointer is named after it.
  if name:match("^p[%u%d_]") or name:lower():find("ptr") then name = "i" end
  k:collapse(outer, inner, { name = name })
  if count_divisions(outer) > divisions then
    outer:refuse("collapse it", "its lanes are told apart")
  end
end

return code
