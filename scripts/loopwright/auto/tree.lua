-- A nest as the cost model sees it: loops with mean trip counts, around statements.

local formula = require("loopwright.auto.formula")
local statement_of = require("loopwright.auto.statement")

---@class Point one execution of a statement, standing for `weight` others
---@field values Values
---@field weight number

---@class Loop
---@field kind "loop"
---@field handle Handle
---@field counter string
---@field runs number how often it is entered
---@field trips number on average
---@field is_fixed boolean whether the trip count is a constant
---@field starts table<string, true> the names in its lower bound
---@field ends table<string, true> those in its upper bound
---@field is_guarded boolean? it stands under an `if`
---@field points Point[] at the loop
---@field body (Loop|Statement)[] with the branches of each `if` in line
---@field loops Loop[] those of the body
---@field has_branch boolean? whether its own body holds an `if`
---@field width integer? in a proposal, how many of its iterations run side by side
---@field lanes integer? how many of those share a vector

local tree = {}

-- Triangles and tails are measured on a lattice of this many points.
local POINTS, LATTICE = 17, { 1, 5, 7, 3, 11, 2, 13, 6 }
local LOADED_TRIPS = 16
local INSTRUCTION = { kind = "statement", accesses = {}, operations = {} }

local statements = {}

---@param sizes Values
---@return Point[]
function tree.entry(sizes)
  local points = { depth = 0, sizes = sizes }
  for n = 1, POINTS do points[n] = { values = sizes, weight = 1 / POINTS } end
  return points
end

---@param points Point[]
---@return number
local function total(points)
  local sum = 0
  for _, point in ipairs(points) do sum = sum + point.weight end
  return sum
end

---@param loop Handle
---@param points Point[] at the loop
---@return Point[] inside
function tree.inside(loop, points)
  local first, beyond = loop:bounds()
  local lower, upper, counter = formula.of(first), formula.of(beyond), loop:name()
  local is_known = lower and upper and not loop:has_loaded_extent()
  local inside = { depth = points.depth + 1, sizes = points.sizes }
  local step = LATTICE[points.depth % #LATTICE + 1]
  for n, point in ipairs(points) do
    inside[n] = point
    if point.weight > 0 then
      local start = is_known and lower(point.values) or 0
      local trips = is_known and math.max(upper(point.values) - start, 0) or LOADED_TRIPS
      local value = start + (n * step % POINTS + 0.5) * trips // POINTS
      local values = setmetatable({ [counter] = value }, { __index = point.values })
      inside[n] = { values = values, weight = point.weight * trips }
    end
  end
  return inside
end

---@param test Formula? nil for one on data, which is taken to hold half of the time
---@param holds boolean
---@param points Point[]
---@return Point[]
local function where(test, holds, points)
  local kept = { depth = points.depth, sizes = points.sizes }
  for n, point in ipairs(points) do
    local share = not test and 0.5 or ((test(point.values) ~= 0) == holds and 1 or 0)
    kept[n] = { values = point.values, weight = point.weight * share }
  end
  return kept
end

---The points at any statement.
---@param statement Handle
---@param sizes Values
---@return Point[]
function tree.points_at(statement, sizes)
  local parent = statement:parent()
  if not parent then return tree.entry(sizes) end
  local points = tree.points_at(parent, sizes)
  if parent:kind() == "loop" then return tree.inside(parent, points) end
  local is_first = parent:body()[1] == statement:siblings()[1]
  return where(formula.of(parent:condition().text), is_first, points)
end

---@param block Handle[]
---@param points Point[]
---@param into Loop
---@param is_guarded boolean?
local function add_block(block, points, into, is_guarded)
  for _, handle in ipairs(block) do
    local kind = handle:kind()
    if kind == "loop" then
      local loop = tree.read(handle, points)
      loop.is_guarded = is_guarded
      into.body[#into.body + 1], into.loops[#into.loops + 1] = loop, loop
    elseif kind == "if" then
      local condition = handle:condition()
      local test = formula.of(condition.text)
      into.has_branch = true
      if not test then into.body[#into.body + 1] = statement_of(condition, nil, points.sizes) end
      add_block(handle:body(), where(test, true, points), into, true)
      add_block(handle:otherwise(), where(test, false, points), into, true)
    elseif kind == "assignment" then
      local text = handle:text()
      if not statements[text] then
        local destination, value = handle:sides()
        statements[text] = statement_of(value, destination, points.sizes)
      end
      into.body[#into.body + 1] = statements[text]
    elseif kind == "instruction" then
      into.body[#into.body + 1] = INSTRUCTION
    end
  end
end

---@param handle Handle
---@param points Point[] at the loop
---@return Loop
function tree.read(handle, points)
  local first, beyond = handle:bounds()
  local inside, runs = tree.inside(handle, points), total(points)
  local loop = {
    kind = "loop", handle = handle, counter = handle:name(), points = points,
    runs = runs, trips = runs > 0 and total(inside) / runs or 0,
    is_fixed = math.type(first) == "integer" and math.type(beyond) == "integer",
    starts = select(2, formula.of(first)), ends = select(2, formula.of(beyond)),
    body = {}, loops = {},
  }
  add_block(handle:body(), inside, loop)
  return loop
end

---The loop and those perfectly nested in it.
---@param loop Loop
---@return Loop[]
function tree.chain(loop)
  local chain = { loop }
  while #loop.body == 1 and loop.loops[1] and not loop.has_branch do
    loop = loop.loops[1]
    chain[#chain + 1] = loop
  end
  return chain
end

---@param loop Loop
---@return Access[] accesses of arrays, at any depth
function tree.accesses(loop)
  local found = {}
  local function visit(node)
    for _, inner in ipairs(node.body or {}) do visit(inner) end
    for _, access in ipairs(node.accesses or {}) do
      if access.rank > 0 then found[#found + 1] = access end
    end
  end
  visit(loop)
  return found
end

---Whether the bounds of some loop inside `loop` mention a name.
---@param loop Loop
---@param name string
---@return boolean
function tree.bounds_follow(loop, name)
  for _, inner in ipairs(loop.loops) do
    if inner.starts[name] or inner.ends[name] then return true end
    if tree.bounds_follow(inner, name) then return true end
  end
  return false
end

---@param loop Loop
---@return integer levels of loops, itself included
function tree.depth(loop)
  local deepest = 0
  for _, inner in ipairs(loop.loops) do deepest = math.max(deepest, tree.depth(inner)) end
  return deepest + 1
end

---How many elements apart the access is in neighbouring iterations; infinite across rows.
---@param access Access
---@param counter string
---@return number
function tree.stride(access, counter)
  local steps = access.steps[counter]
  if not steps then return 0 end
  if access.is_indirect then return math.huge end
  for d = 1, access.rank - 1 do
    if steps[d] ~= 0 then return math.huge end
  end
  return steps[access.rank]
end

---A proposal: loops that need not exist yet, one inside the other, around a body.
---@param levels { [1]: Loop, trips: number?, width: integer?, lanes: integer? }[] outermost first
---@param body (Loop|Statement)[]
---@return Loop
function tree.nest(levels, body)
  for n = #levels, 1, -1 do
    local level, loops = levels[n], {}
    for _, node in ipairs(body) do
      if node.kind == "loop" then loops[#loops + 1] = node end
    end
    body = { {
      kind = "loop", counter = level[1].counter, is_fixed = level[1].is_fixed,
      trips = level.trips or level[1].trips, width = level.width, lanes = level.lanes,
      body = body, loops = loops,
    } }
  end
  return body[1]
end

return tree
