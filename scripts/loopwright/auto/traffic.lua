-- The cycles that a nest spends on cache misses.

local Machine = require("loopwright.auto.machine")

local traffic = {}

-- Several rows at once keep more misses in flight.
traffic.STREAMS = 0.85

---@class Region what accesses that move together touch
---@field access Access
---@field least number[]
---@field most number[]
---@field count integer
---@field spans table<string, number> how many values each counter takes
---@field is_written boolean

---@param nodes (Loop|Statement)[]
---@param spans table<string, number>
---@param regions Region[]|table<string, Region>
local function gather(nodes, spans, regions)
  for _, node in ipairs(nodes) do
    if node.kind == "loop" then
      if node.trips > 0 then
        local inside = { [node.counter] = math.max(node.trips, 1) * (spans[node.counter] or 1) }
        gather(node.body, setmetatable(inside, { __index = spans }), regions)
      end
    else
      for _, access in ipairs(node.accesses) do
        local region = regions[access.group]
        if region then
          region.count, region.is_written = region.count + 1, region.is_written or access.is_write
          for d, at in ipairs(access.at) do
            if at < region.least[d] then region.least[d] = at end
            if at > region.most[d] then region.most[d] = at end
          end
        elseif access.rank > 0 then
          region = { access = access, spans = spans, count = 1, is_written = access.is_write }
          region.least, region.most = { table.unpack(access.at) }, { table.unpack(access.at) }
          regions[access.group], regions[#regions + 1] = region, region
        end
      end
    end
  end
end

---@param region Region
---@return number
local function bytes_of(region)
  local access, bytes = region.access, 1
  for d = 1, access.rank do
    local range, count = region.most[d] - region.least[d] + 1, region.count
    for _, counter in ipairs(access.counters) do
      local step, span = access.steps[counter][d], region.spans[counter]
      if span and step ~= 0 then
        range, count = range + math.abs(step) * (span - 1), count * span
      end
    end
    if d < access.rank then
      bytes = bytes * math.min(range, count)
    elseif access.is_packed then
      bytes = bytes * range * access.bytes
    else
      bytes = bytes * math.min(math.max(range * access.bytes, Machine.LINE), count * Machine.LINE)
    end
  end
  return bytes
end

---The bytes that some statements touch.
---@param nodes (Loop|Statement)[]
---@param spans table<string, number>? of the counters around them that run side by side
---@return number held
---@return number moved with what is written counted twice
function traffic.footprint(nodes, spans)
  local regions, held, moved = {}, 0, 0
  gather(nodes, spans or {}, regions)
  -- Regions of an array that a loop moves alike are taken to lie within the largest.
  local largest, written, leader = {}, {}, not nodes[2] and nodes[1] and nodes[1].counter
  for _, region in ipairs(regions) do
    local access, bytes = region.access, bytes_of(region)
    local key = access.buffer .. (access.is_packed and " packed" or "")
    for _, counter in ipairs(access.counters) do
      if not region.spans[counter] then key = key .. " " .. counter end
    end
    if leader and access.steps[leader] then key = key .. table.concat(access.steps[leader], " ") end
    local more = math.max(bytes - (largest[key] or 0), 0)
    local dirty = region.is_written and math.max(bytes - (written[key] or 0), 0) or 0
    largest[key], written[key] = (largest[key] or 0) + more, (written[key] or 0) + dirty
    held, moved = held + more, moved + more + dirty
  end
  return held, moved
end

---The nearest cache that holds so many bytes, or one more than there are.
---@param machine Machine
---@param bytes number
---@return integer
function traffic.level_for(machine, bytes)
  for level, cache in ipairs(machine.caches) do
    if bytes <= cache.bytes then return level end
  end
  return #machine.caches + 1
end

---A cache that holds all that one iteration touches fetches the loop's data once.
---@param machine Machine
---@param loop Loop
---@param level integer the nearest cache that is known to hold the loop's data
---@param spans table<string, number>?
---@return number cycles for one run of the loop, in the caches that hold an iteration
---@return integer level for what is inside the loop
---@return table<string, number> spans inside the loop
function traffic.of_loop(machine, loop, level, spans)
  local inside = setmetatable({ [loop.counter] = loop.width }, { __index = spans })
  if level == 1 then return 0, 1, inside end
  local held = loop.loops[1] and traffic.footprint(loop.body, inside) or 0
  local holder = traffic.level_for(machine, held)
  if holder >= level then return 0, level, inside end
  local cycles, moved = 0, select(2, traffic.footprint({ loop }, spans))
  for n = holder, level - 1 do cycles = cycles + moved * machine.caches[n].miss end
  local has_streams = level > 2 and not loop.lanes and (loop.width or 1) >= 4
  return cycles * (has_streams and traffic.STREAMS or 1), holder, inside
end

---@param machine Machine
---@param loop Loop
---@param level integer
---@param spans table<string, number>?
---@return number cycles for one run of the whole nest
function traffic.of_nest(machine, loop, level, spans)
  local cycles, holder, inside = traffic.of_loop(machine, loop, level, spans)
  local passes = math.max(loop.trips / (loop.width or 1), math.min(loop.trips, 1))
  for _, inner in ipairs(holder > 1 and loop.loops or {}) do
    cycles = cycles + passes * traffic.of_nest(machine, inner, holder, inside)
  end
  return cycles
end

return traffic
