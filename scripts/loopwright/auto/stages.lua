-- Computes large local arrays a few rows at a time, inside the nest that needs them.

local traffic = require("loopwright.auto.traffic")
local tree = require("loopwright.auto.tree")

local CACHE = 2
-- Rows in a strip: with rings it only sets the grain of threads, and else it must fit the cache.
local RING_STRIP, LEAST_STRIP, MOST_STRIP = 64, 8, 64

---@class Stage a local array
---@field name string
---@field declaration Handle
---@field order integer? the place of its last writer among the nests
---@field bytes number
---@field writers Loop[]
---@field readers Loop[] other than its writers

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
      end
    end
  end
  local list = {}
  for _, stage in pairs(stages) do list[#list + 1] = stage.order and stage or nil end
  table.sort(list, function(a, b) return a.order < b.order or (a.order == b.order and a.name < b.name) end)
  return list, nests
end

---The large stages that only `consumer` and each other need, consumers first.
---@param stages Stage[]
---@param consumer Loop
---@param least number bytes
---@return Stage[] chain
---@return boolean is_steady whether all have one writer, and advance by a row for each row
local function chain_for(stages, consumer, least)
  local chain, inside, is_steady = {}, { [consumer] = true }, true
  for n = #stages, 1, -1 do
    local stage = stages[n]
    local fits, steady = stage.bytes >= least and stage.readers[1] ~= nil, #stage.writers == 1
    for _, reader in ipairs(stage.readers) do fits = fits and inside[reader] end
    for _, nests in ipairs({ stage.readers, stage.writers }) do
      for _, nest in ipairs(nests) do
        for _, use in ipairs(uses_of(nest, stage.name)) do
          local rows, step = rows_of(nest, use)
          fits, steady = fits and rows, steady and step == 1
        end
      end
    end
    if fits then
      chain[#chain + 1], is_steady = stage, is_steady and steady
      for _, writer in ipairs(stage.writers) do inside[writer] = true end
    end
  end
  return chain, is_steady
end

---@param script Script
---@param chain Stage[]
---@param rows Handle
---@return Handle strips
local function with_rings(script, chain, rows)
  local names = {}
  for n, stage in ipairs(chain) do names[#chain + 1 - n] = stage.name end
  script:comment("The stages advance together, row by row, and keep only the rows still needed.")
  local height = script:choice("strip", RING_STRIP, { 16, 32, 128, 256 })
  return (script:step({ "strips" }, "fuse_stages", names, rows, height))
end

---@param search Search
---@param chain Stage[]
---@param rows Loop
---@return Handle strips
local function in_strips(search, chain, rows)
  local script, bytes, height, moved = search.script, 0, MOST_STRIP, 0
  for _, stage in ipairs(chain) do bytes = bytes + stage.bytes / rows.trips end
  while height > LEAST_STRIP and height * bytes > search.machine.caches[CACHE].bytes do
    height = height // 2
  end
  script:comment("Each strip of rows computes what it needs of the earlier stages, in the cache.")
  local strips = script:step({ "strips" }, "split", rows.handle, script:choice("strip", height, { 8, 16, 32, 64 }))
  for _, stage in ipairs(chain) do
    local selector = script:selector(stage.declaration)
    if script:try(function() script:step({}, "compute_at", selector, strips) end) then moved = moved + 1 end
  end
  if moved == 0 then script:give_up("no stage can move") end
  return strips
end

---@param search Search
---@return table<Handle, true> fused the loops over strips
return function(search)
  local script, fused = search.script, {}
  local stages, nests = find_stages(search)
  script.prefix = "stages"
  for n = #nests, 1, -1 do
    local consumer = nests[n]
    local is_open = consumer.handle:exists() and not consumer.handle:parent()
    local chain, is_steady = chain_for(is_open and stages or {}, consumer, search.machine.caches[CACHE].bytes)
    local use = chain[1] and uses_of(consumer, chain[1].name)[1]
    local rows = use and rows_of(consumer, use)
    local function fuse(has_rings)
      local order = { rows.handle }
      for _, loop in ipairs(tree.chain(consumer)) do
        if loop == rows then break end
        order[#order + 1] = loop.handle
      end
      if order[2] then script:step({}, "reorder", table.unpack(order)) end
      fused[has_rings and with_rings(script, chain, rows.handle) or in_strips(search, chain, rows)] = true
    end
    if rows and not (is_steady and script:try(function() fuse(true) end)) then
      script:try(function() fuse(false) end)
    end
  end
  return fused
end
