-- A stage whose reader only looks up and down can be computed again in each tile of that reader,
-- and is then never stored. This finds such pairs, and weighs that against a ring of rows.

local cost = require("loopwright.auto.cost")
local lowering = require("loopwright.auto.lowering")
local traffic = require("loopwright.auto.traffic")
local tree = require("loopwright.auto.tree")

local tiles = {}

-- Taller tiles repeat less, but walk along more rows than the prefetcher follows.
local HEIGHT, MOST_STREAMS = 4, 16
-- In bytes along a row: how far ahead of a tile its rows are asked for.
local DISTANCE = 256

---@class Tiling
---@field stage Stage
---@field rows Loop the reader's
---@field lanes integer
---@field ahead integer in tiles
---@field ratio number its cycles over those with a ring

---@class Pass a perfect nest that ends in loops over rows and columns
---@field rows Loop
---@field columns Loop
---@field spare Statement[] its body, as if the stage were in registers
---@field element Access one of the stage
---@field reach number rows between the first and the last that it uses of the stage
---@field streams integer other arrays, or planes of them, that it walks along

---Nil unless the nest uses the stage in whole vectors, one above the other.
---@param nest Loop
---@param name string
---@return Pass?
local function pass_of(nest, name)
  local chain = tree.chain(nest)
  local rows, columns = chain[#chain - 1], chain[#chain]
  if not rows or columns.loops[1] or lowering.is_clamped(nest, columns.counter) then return nil end
  local pass = { rows = rows, columns = columns, spare = {}, streams = 0 }
  local first, top, bottom, planes = nil, math.huge, -math.huge, {}
  for n, statement in ipairs(columns.body) do
    local others = {}
    for _, access in ipairs(statement.accesses) do
      local stride = tree.stride(access, columns.counter)
      if stride ~= 0 and stride ~= 1 then return nil end
      if access.buffer == name then
        first = first or access
        if stride == 0 or access.at[access.rank] ~= first.at[first.rank] then return nil end
        local row = access.at[access.rank - 1]
        top, bottom = math.min(top, row), math.max(bottom, row)
      else
        others[#others + 1] = access
        local plane = access.group .. table.concat(access.at, " ", 1, access.rank - 2)
        if stride == 1 and access.steps[rows.counter] and not planes[plane] then
          planes[plane], pass.streams = true, pass.streams + 1
        end
      end
    end
    pass.spare[n] = setmetatable({ accesses = others }, { __index = statement })
  end
  pass.element, pass.reach = first, bottom - top
  return first and pass
end

---@param pass Pass
---@param body Statement[]
---@param height integer? of the rows that run side by side
---@param lanes integer
---@return Loop
local function in_lanes(pass, body, height, lanes)
  local columns = { pass.columns, width = lanes, lanes = lanes }
  return tree.nest({ { pass.rows, width = height }, columns }, body)
end

---@param machine Machine
---@param stage Stage
---@param writer Pass
---@param reader Pass
---@param lanes integer
---@return number ratio the cycles with tiles over those with a ring
local function weigh(machine, stage, writer, reader, lanes)
  local level = traffic.level_for(machine, traffic.footprint({ writer.rows, reader.rows }))
  local ring, tiled, nearest = 0, 0, machine.caches[1]
  for _, pass in ipairs({ writer, reader }) do
    local tile = in_lanes(pass, pass.spare, HEIGHT, lanes)
    local again = pass == writer and reader.reach / HEIGHT or 0
    ring = ring + pass.rows.runs * (
      cost.in_core(machine, in_lanes(pass, pass.columns.body, nil, lanes))
      + traffic.of_nest(machine, in_lanes(pass, pass.spare, nil, lanes), level))
    tiled = tiled + pass.rows.runs * (cost.of_nest(machine, tile, level)
      + again * (cost.in_core(machine, tile) + traffic.footprint({ tile }) * nearest.miss))
  end
  local row = stage.bytes / (writer.rows.runs * writer.rows.trips)
  if row * (reader.reach + 1 + writer.streams + reader.streams) > nearest.bytes then
    ring = ring + stage.bytes * (reader.reach + 2) * nearest.miss
  end
  return tiled / ring
end

---@param machine Machine
---@param consumer Loop
---@param stage Stage one that it alone reads, a row for each row
---@return Tiling?
function tiles.plan(machine, consumer, stage)
  local writer, reader = pass_of(stage.writers[1], stage.name), pass_of(consumer, stage.name)
  local lanes = cost.lanes_for(machine, consumer)
  if not (writer and reader and lanes and stage.is_cheap and reader.reach > 0) then return nil end
  local tall, element = HEIGHT + reader.reach, reader.element
  local fits = lanes == cost.lanes_for(machine, stage.writers[1])
    and tall <= target.vectors[element.type].registers / 2
    and tall * writer.streams + HEIGHT * reader.streams <= MOST_STREAMS
    and reader.columns.trips >= 2 * lanes
  return fits and {
    stage = stage, rows = reader.rows, lanes = lanes,
    ahead = math.max(DISTANCE // (lanes * element.bytes), 2),
    ratio = weigh(machine, stage, writer, reader, lanes),
  } or nil
end

---@param script Script
---@param tiling Tiling
---@return Handle strips
function tiles.apply(script, tiling)
  local name, ahead = script:selector(tiling.stage.declaration), tiling.ahead
  script:comment("Each tile computes the rows of '%s' that it needs, in registers.", name)
  local size = { script:choice("rows", HEIGHT, { 2, 3, 6, 8 }), tiling.lanes }
  local options = { ahead = script:choice("ahead", ahead, { 0, ahead // 2, 2 * ahead, 4 * ahead }) }
  return (script:step({ "strips" }, "fuse_tiles", name, tiling.rows.handle, size, options))
end

return tiles
