local nest = require("loopwright.nest")
local with_least = require("loopwright.with_least")

local CACHE_LINE_BITS = 512

---@class Stage
---@field declaration Handle
---@field loop Handle over its rows
---@field dimension integer the one that this loop steps through
---@field first string|integer the row that the local starts with

---Computes a local in each strip, with its loop over rows outermost. Rows are the dimension before
---the last.
---@param k Kernel
---@param name Name
---@param strips Handle
---@param goal string
---@return Stage
local function place(k, name, strips, goal)
  local declaration, producer, other = k:recompute(name, strips)
  if other then other:refuse(goal, "only one nest may write each stage") end
  local dimension, loops = #declaration:extents() - 1, nest.loops(producer)
  for _, written in ipairs(producer:writes()) do
    local row = written.buffer == declaration:name() and written.parts and written.parts[dimension]
    for depth, loop in ipairs(row and loops or {}) do
      if nest.varies(row, loop) then
        if depth > 1 then k:reorder(loop, table.unpack(loops, 1, depth - 1)) end
        local first = loop:bounds()
        return { declaration = declaration, loop = loop, dimension = dimension, first = first }
      end
    end
  end
  producer:refuse(goal, "this does not write one row after another")
end

---Keeps only the rows that are still needed, each starting a cache line.
---@param k Kernel
---@param stage Stage
local function make_ring(k, stage)
  local shape, old = stage.declaration:extents(), {}
  for n = 1, #shape do old[n] = "_d" .. n end
  local line = CACHE_LINE_BITS // (tonumber(stage.declaration:text():match("^%a+(%d+)")) or 8)
  shape[#shape] = ("(%s + %d) / %d * %d"):format(shape[#shape], line - 1, line, line)
  with_least(k, 1, function(rows)
    local new = { table.unpack(old) }
    new[stage.dimension] = ("(%s + %s) %% %d"):format(old[stage.dimension], stage.first, rows)
    shape[stage.dimension] = rows
    local map = table.concat(old, ", ") .. " -> " .. table.concat(new, ", ")
    k:layout(stage.declaration, map, { shape = table.concat(shape, ", ") })
  end)
end

---Runs a chain of stages row by row. The loop is cut into strips, each of which computes what it
---needs of every stage, each row just before its first use and into a ring.
---@param k Kernel
---@param locals Name[] the stages, producers first, each written by a nest over rows and columns
---@param name Name the loop over rows that uses the last stages
---@param height integer rows in a strip
---@return Handle strips
---@return Handle rows one step of every stage
return function(k, locals, name, height)
  if type(locals) ~= "table" or math.type(height) ~= "integer" then
    error('fuse_stages needs locals, a loop and a height: k:fuse_stages({"a", "b"}, "y", 32)')
  end
  local loop = k:loop(name)
  local goal = ("fuse stages into '%s'"):format(loop:name())
  local first, counter = loop:bounds(), loop:name()
  local strips, rows = k:split(loop, height)
  -- All stages then count rows from the top of the image, so they differ by constants.
  k:reindex(rows, ("%s - (%s) - %d * %s"):format(rows:name(), first, height, strips:name()))

  local stages = {}
  for n = #locals, 1, -1 do stages[#stages + 1] = place(k, locals[n], strips, goal) end
  for n, stage in ipairs(stages) do
    for earlier = 1, n - 1 do k:move(stages[earlier].declaration, stage.loop) end
    with_least(k, 0, function(lead) k:fuse(stage.loop, rows, { shift = lead, tail = "guard" }) end)
  end
  for _, stage in ipairs(stages) do make_ring(k, stage) end
  k:reindex(rows, k:name(rows), { name = counter })
  return strips, k:loop(rows)
end
