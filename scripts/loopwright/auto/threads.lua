-- Puts the outermost loops of a finished nest on threads, where that repays starting them.

local tree = require("loopwright.auto.tree")

-- In statements executed: what repays starting the threads, and handing out a chunk.
local LEAST_WORK, CHUNK_WORK = 40000, 20000
-- With fewer iterations than this, an inner loop may share the work more evenly.
local ENOUGH_TRIPS = 5
local LEAST_SHARE = 0.03
-- Longer code is not copied for the sake of small sizes.
local MOST_COPIED = 200

---@param loop Loop
---@return number work of one run
---@return integer statements
local function work_of(loop)
  local work, statements = 0, 0
  for _, node in ipairs(loop.body) do
    if node.kind == "loop" then
      local inner, count = work_of(node)
      local share = node.runs / math.max(loop.runs * loop.trips, 1e-9)
      work, statements = work + inner * share, statements + count
    else
      work, statements = work + 1 + #node.operations, statements + 1
    end
  end
  return work * loop.trips, statements
end

---@param loop Loop
---@return boolean
local function has_loaded_bounds(loop)
  for _, inner in ipairs(loop.loops) do
    if inner.handle:has_loaded_extent() or has_loaded_bounds(inner) then return true end
  end
  return false
end

---Whether the loop's iterations differ much in their work.
---@param search Search
---@param loop Loop
---@return boolean
local function is_uneven(search, loop)
  if not tree.bounds_follow(loop, loop.counter) then return has_loaded_bounds(loop) end
  local inside, work = tree.inside(loop.handle, loop.points), {}
  local values = inside[1].values
  for n, offset in ipairs({ 0, loop.trips // 2 }) do
    local shifted = { [loop.counter] = values[loop.counter] + offset }
    setmetatable(shifted, { __index = values })
    local points = tree.entry(search.sizes)
    for _, point in ipairs(points) do point.values = shifted end
    work[n] = 1
    for _, inner in ipairs(loop.loops) do
      if inner.runs > 0 then work[n] = work[n] + work_of(tree.read(inner.handle, points)) end
    end
  end
  return math.max(work[1], work[2]) > 1.2 * math.min(work[1], work[2])
end

---A condition on the sizes that were not given, under which the loop has enough work.
---@param search Search
---@param loop Loop
---@param given Values
---@return string?
local function large_enough(search, loop, given)
  local names, counters, around = {}, {}, loop.handle:parent()
  while around do counters[around:name() or ""], around = true, around:parent() end
  local function visit(node)
    counters[node.counter] = true
    for _, bound in ipairs(node.handle:has_loaded_extent() and {} or { node.starts, node.ends }) do
      for name in pairs(bound) do
        if not counters[name] and not given[name] and not names[name] then
          names[name], names[#names + 1] = true, name
        end
      end
    end
    for _, inner in ipairs(node.loops) do visit(inner) end
  end
  visit(loop)
  if not names[1] or #names > 2 then return nil end
  local size = search.sizes[names[1]]
  while size > 2 do
    local smaller = setmetatable({}, { __index = search.sizes })
    for _, name in ipairs(names) do smaller[name] = size // 2 end
    local reduced = tree.read(loop.handle, tree.points_at(loop.handle, smaller))
    if work_of(reduced) < LEAST_WORK then break end
    size = size // 2
  end
  return ("%s >= %.0f"):format(table.concat(names, " * "), size ^ #names)
end

---@param search Search
---@param loop Loop
---@param given Values
---@return boolean is_accepted
local function parallelize(search, loop, given)
  local script, work, statements = search.script, work_of(loop)
  return (script:try(function()
    local chunk = is_uneven(search, loop) and math.ceil(CHUNK_WORK * loop.trips / work)
    local handle = loop.handle
    local condition = statements <= MOST_COPIED and large_enough(search, loop, given)
    script:comment(chunk and "Iterations differ, so threads take them as they become free."
      or "Threads share the work.")
    if condition then handle = script:step({ "large" }, "specialize", handle, condition) end
    script:step({}, "parallelize", handle, chunk and { chunk = chunk } or nil)
  end))
end

---@param search Search
---@param handles Handle[] the loops that a nest became
---@param given Values the sizes that the user gave
return function(search, handles, given)
  local loops, total = {}, 0
  for n, handle in ipairs(handles) do
    loops[n] = search:read(handle)
    total = total + loops[n].runs * work_of(loops[n])
  end
  ---@return boolean has_threads
  local function visit(loop)
    local work = work_of(loop)
    if work < LEAST_WORK or work * loop.runs < LEAST_SHARE * total then return false end
    if loop.handle:text():find("^[^\n]*parallel") then return true end
    if loop.trips >= ENOUGH_TRIPS and parallelize(search, loop, given) then return true end
    local has_threads = false
    for _, inner in ipairs(loop.loops) do has_threads = visit(inner) or has_threads end
    return has_threads
      or (loop.trips >= 2 and loop.trips < ENOUGH_TRIPS and parallelize(search, loop, given))
  end
  for _, loop in ipairs(loops) do visit(loop) end
end
