-- Computes large local arrays a few rows at a time, inside the nest that needs them.

local cost = require("loopwright.auto.cost")
local tiles = require("loopwright.auto.tiles")
local traffic = require("loopwright.auto.traffic")
local tree = require("loopwright.auto.tree")

local CACHE = 2
-- Cycles to fault in, write and read back a byte of a large local.
local STORING = 0.8
-- The share of a stage that may be computed twice.
local OVERLAP = 0.35
-- The effort after which no more stages are moved.
local EFFORT = 2500
-- Rows in a strip: with rings it only sets the grain of threads, and else it must fit the cache.
local RING_STRIP, LEAST_STRIP, MOST_STRIP = 64, 8, 64
-- Two ways to fuse are both worth measuring if the model puts them within this factor.
local CLOSE = 2

---@class Stage a local array
---@field name string
---@field declaration Handle
---@field order integer? the place of its last writer among the nests
---@field bytes number
---@field is_cheap boolean? to compute again for each reader, and needs no other stage
---@field writers Loop[]
---@field readers Loop[] other than its writers

---The outermost loop around a loop, or itself.
---@param loop Handle
---@return Handle
local function nest_of(loop)
  local around = loop:parent()
  while around do loop, around = around:kind() == "loop" and around or loop, around:parent() end
  return loop
end

---The loop of a nest that alone moves an access from row to row, and by how many.
---@param nest Loop
---@param access Access
---@return Loop? rows
---@return number? step
local function rows_of(nest, access)
  for _, loop in ipairs(access.rank > 1 and not access.is_indirect and tree.chain(nest) or {}) do
    local steps = access.steps[loop.counter]
    if steps and steps[access.rank - 1] > 0 then return loop, steps[access.rank - 1] end
  end
end

---@param nest Loop
---@param name string
---@return Access[]
local function uses_of(nest, name)
  local uses = {}
  for _, access in ipairs(tree.accesses(nest)) do
    if access.buffer == name then uses[#uses + 1] = access end
  end
  return uses
end

---@param search Search
---@return Stage[] stages in the order of their last writers
---@return Loop[] nests
local function find_stages(search)
  local k, nests, stages, declared = search.script.k, {}, {}, {}
  for _, handle in ipairs(k:loops()) do
    for _, sibling in ipairs(handle:siblings()) do
      if sibling == handle then break end
      if sibling:kind() == "declaration" and #sibling:extents() > 1 then
        declared[sibling:name()] = sibling
      end
    end
    local nest, is_writer, names = search:read(handle), {}, {}
    nests[#nests + 1] = nest
    for _, access in ipairs(tree.accesses(nest)) do
      if declared[access.buffer] then
        names[access.buffer] = true
        is_writer[access.buffer] = is_writer[access.buffer] or access.is_write
      end
    end
    for name in pairs(names) do
      local declaration = declared[name]
      stages[declaration] = stages[declaration]
        or { name = name, declaration = declaration, bytes = 0, writers = {}, readers = {} }
      local stage = stages[declaration]
      table.insert(is_writer[name] and stage.writers or stage.readers, nest)
      if is_writer[name] then
        local body, chain = { { accesses = uses_of(nest, name) } }, {}
        for n, loop in ipairs(tree.chain(nest)) do chain[n] = { loop } end
        stage.bytes = math.max(stage.bytes, (traffic.footprint({ tree.nest(chain, body) })))
        stage.order = #nests
        stage.is_cheap = #stage.writers == 1 and next(names, (next(names))) == nil
          and cost.ideal(search.machine, nest, 1) < stage.bytes * STORING
      end
    end
  end
  local list = {}
  for _, stage in pairs(stages) do list[#list + 1] = stage.order and stage or nil end
  table.sort(list, function(a, b)
    return a.order < b.order or (a.order == b.order and a.name < b.name)
  end)
  return list, nests
end

---Whether a stage could be computed in strips of the nests that are `inside`.
---@param stage Stage
---@param inside table<Loop, true>
---@return boolean fits
---@return boolean is_steady it has one writer and no other reader, and moves a row for each row
local function can_join(stage, inside)
  local fits, is_needed, is_steady = true, false, #stage.writers == 1
  for _, reader in ipairs(stage.readers) do
    is_needed, is_steady = is_needed or inside[reader], is_steady and inside[reader]
    fits = fits and (inside[reader] or stage.is_cheap)
  end
  for _, nests in ipairs({ stage.readers, stage.writers }) do
    for _, nest in ipairs(nests) do
      for _, use in ipairs(uses_of(nest, stage.name)) do
        local rows, step = rows_of(nest, use)
        fits, is_steady = fits and rows, is_steady and step == 1
      end
    end
  end
  return fits and is_needed, is_steady
end

---Goes back from a nest through the stages that it needs.
---@param stages Stage[]
---@param consumer Loop
---@param accept fun(stage: Stage, is_steady: boolean): boolean?
---@return Stage[] chain those accepted, consumers first
local function chain_for(stages, consumer, accept)
  local chain, inside = {}, { [consumer] = true }
  for n = #stages, 1, -1 do
    local fits, is_steady = can_join(stages[n], inside)
    if fits and accept(stages[n], is_steady) then
      chain[#chain + 1] = stages[n]
      for _, writer in ipairs(stages[n].writers) do inside[writer] = true end
    end
  end
  return chain
end

---Puts the loop over rows outside those whose iterations read the same part of a stage.
---@param script Script
---@param consumer Loop
---@param stage Stage
---@return Loop? rows
---@return number planes how often that loop runs
local function rows_outermost(script, consumer, stage)
  local use = uses_of(consumer, stage.name)[1]
  local rows, order, planes = use and rows_of(consumer, use), {}, 1
  for _, loop in ipairs(rows and tree.chain(consumer) or {}) do
    if loop == rows then break end
    if use.steps[loop.counter] and not order[1] then
      planes = planes * loop.trips
    else
      order[#order + 1] = loop.handle
    end
  end
  if order[1] then script:step({}, "reorder", rows.handle, table.unpack(order)) end
  return rows, planes
end

---@param script Script
---@param consumer Loop
---@param chain Stage[]
---@return Handle strips
local function with_rings(script, consumer, chain)
  script:comment("The stages advance together, row by row, and keep only the rows still needed.")
  local rows, names = assert(rows_outermost(script, consumer, chain[1])), {}
  for n, stage in ipairs(chain) do names[#chain + 1 - n] = script:selector(stage.declaration) end
  local height = script:choice("strip", RING_STRIP, { 16, 32, 128, 256 })
  local strips, together =
    script:step({ "strips", "rows" }, "fuse_stages", names, rows.handle, height)
  script.row_loops[nest_of(strips)] = together
  return strips
end

---@param search Search
---@param handles Handle[]
---@return number cycles of arithmetic, in those that are outermost
local function arithmetic_of(search, handles)
  local cycles = 0
  for _, handle in ipairs(handles) do
    if handle:exists() and nest_of(handle) == handle then
      cycles = cycles + cost.ideal(search.machine, search:read(handle), 1)
    end
  end
  return cycles
end

---Strips overlap, so a stage joins them only if it is cheap, or little of it is done twice.
---@param search Search
---@param consumer Loop
---@param stages Stage[]
---@param first Stage the largest that the consumer reads
---@return Handle strips
local function in_strips(search, consumer, stages, first)
  local script, height = search.script, MOST_STRIP
  script:comment("Each strip of rows computes what it needs of the earlier stages, in the cache.")
  local rows, planes = rows_outermost(script, consumer, first)
  local room = search.machine.caches[CACHE].bytes / 2 / (first.bytes / planes / assert(rows).trips)
  while height > LEAST_STRIP and height > room do height = height // 2 end
  local length = script:choice("strip", height, { 8, 16, 32, 64 })
  local strips = script:step({ "strips" }, "split", rows.handle, length)
  local top = nest_of(strips)

  local chain = chain_for(stages, consumer, function(stage)
    return search:effort() < EFFORT and script:try(function()
      local nests = { top }
      for n, writer in ipairs(stage.writers) do nests[n + 1] = writer.handle end
      local before = arithmetic_of(search, nests)
      local own = before - arithmetic_of(search, { top })
      local spare = own * (stage.is_cheap and 1 + OVERLAP or OVERLAP)
      script:step({}, "compute_at", script:selector(stage.declaration), strips)
      if arithmetic_of(search, nests) - before > spare then script:give_up("too much is redone") end
    end)
  end)
  if not chain[1] then script:give_up("no stage can move") end
  for _, stage in ipairs(chain) do
    for n = #stage.readers, 1, -1 do
      if stage.readers[n] == consumer then table.remove(stage.readers, n) end
    end
  end
  return strips
end

---@param search Search
---@return Stage[] stages those that outgrow the cache
---@return Loop[] nests
local function large_stages(search)
  local stages, all, nests = {}, find_stages(search)
  for _, stage in ipairs(all) do
    if stage.bytes > search.machine.caches[CACHE].bytes then stages[#stages + 1] = stage end
  end
  return stages, nests
end

---@param search Search
---@param stages Stage[]
---@param consumer Loop
---@return Stage[] chain all that could be computed in its strips
---@return boolean are_steady
---@return Tiling? tiling if it is one stage, which could stay in registers
local function ways_for(search, stages, consumer)
  local are_steady = true
  local chain = chain_for(stages, consumer, function(_, is_steady)
    are_steady = are_steady and is_steady
    return true
  end)
  local is_pair = #chain == 1 and are_steady
  return chain, are_steady, is_pair and tiles.plan(search.machine, consumer, chain[1]) or nil
end

---Whether `fuse` has a runner-up.
---@param search Search
---@return boolean
local function has_rival(search)
  local stages, nests = large_stages(search)
  for _, consumer in ipairs(nests) do
    local _, _, tiling = ways_for(search, stages, consumer)
    if tiling and tiling.ratio < CLOSE and tiling.ratio > 1 / CLOSE then return true end
  end
  return false
end

---@param search Search
---@param is_rival boolean between tiles and a ring, take what the model puts second
---@return table<Handle, true> fused the nests that now hold stages
local function fuse(search, is_rival)
  local script, fused = search.script, {}
  local stages, nests = large_stages(search)
  script.prefix = "stages"
  for n = #nests, 1, -1 do
    local consumer = nests[n]
    local is_open = consumer.handle:exists() and nest_of(consumer.handle) == consumer.handle
    local chain, are_steady, tiling = ways_for(search, is_open and stages or {}, consumer)
    local is_fused, strips = false, nil
    if tiling and (tiling.ratio < 1) ~= is_rival and search:effort() < EFFORT then
      is_fused, strips = script:try(function() return tiles.apply(script, tiling) end)
    end
    if chain[1] and are_steady and not is_fused and search:effort() < EFFORT then
      is_fused, strips = script:try(function() return with_rings(script, consumer, chain) end)
    end
    if chain[1] and not is_fused then
      local largest = chain[1]
      for _, stage in ipairs(chain) do
        if stage.bytes > largest.bytes and uses_of(consumer, stage.name)[1] then largest = stage end
      end
      is_fused, strips =
        script:try(function() return in_strips(search, consumer, stages, largest) end)
    end
    if is_fused then fused[nest_of(strips)] = true end
  end
  return fused
end

---Only the first and the last stage touch the caller's arrays, so the next rows are asked for while
---the longest one runs.
---@param search Search
---@param rows Handle the loop in which finished stages advance together
local function prefetch(search, rows)
  local script, longest, most = search.script, nil, 0
  for _, loop in ipairs(rows:exists() and search:read(rows).loops or {}) do
    local step = script.vector_loops[loop.handle]
    local work = step and select(2, loop.handle:text():gsub("\n", "")) / step or 0
    if work > most then longest, most = loop.handle, work end
  end
  script:try(function()
    if not longest then script:give_up("no stage is vectorized") end
    script:comment("The next rows arrive during the arithmetic.")
    if script:step({}, "prefetch_rows", longest, script.vector_loops[longest]) == 0 then
      script:give_up("there are none")
    end
  end)
end

return { fuse = fuse, has_rival = has_rival, prefetch = prefetch }
