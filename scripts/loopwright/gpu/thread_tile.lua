local nest = require("loopwright.nest")

local USAGE = "thread_tile needs sizes such as { block = { 128, 128, 8 }, thread = { 8, 8 } }"

---@class ThreadTiling
---@field block integer[] the rows, columns and depth that a block takes at a time
---@field thread integer[] the rows and columns that a thread keeps in registers

---Gives each thread its tile of a nest `rows { columns { depth? } }`.
---@param k Kernel
---@param statement Handle the nest, or a condition around it
---@param thread integer[]
local function share(k, statement, thread)
  while statement:kind() == "if" do statement = statement:body()[1] end
  local rows, columns, depth = table.unpack(nest.loops(statement))
  local down, r = k:split(rows, thread[1], { inner = "r" })
  local across, c = k:split(columns, thread[2], { inner = "c" })
  if depth then k:reorder(down, across, depth, r, c) else k:reorder(down, across, r, c) end
  nest.square(c)
  nest.square(r)
  k:distribute(nest.flatten(k, { down, across }, "thread"), "lanes")
end

---Keeps a factor's tile in shared memory with the depth outermost, so that a thread's elements lie
---side by side and neighbouring threads reach different banks.
---@param k Kernel
---@param rows Handle
---@param factor Expression
---@param depth Handle
---@param run integer how many elements a thread needs for each step of the depth
---@return Handle copy
local function stage_factor(k, rows, factor, depth, run)
  local options = { name = nest.stem(factor) .. "_tile", memory = "shared" }
  if nest.varies(factor.parts[#factor.parts], depth) then
    options.layout, options.pad = "i, k -> k, i", { 0, 4 }
  elseif run % 4 == 0 and run > 4 then
    options.layout = ("k, j -> k, j %% %d / 4, j / %d, j %% 4"):format(run, run)
    options.pad = { 0, 0, 4, 0 }
  end
  return (select(2, k:stage(rows, factor.buffer, options)))
end

---Cuts a spread copy into its loads, which go to registers, and its stores.
---@param k Kernel
---@param threads Handle
---@param factor Expression
---@return Handle stores
local function through_registers(k, threads, factor)
  local copy = threads:find("_[_] = _")
  local held, load = k:bind(copy, "_", { name = nest.stem(factor) .. "_next" })
  while held:parent() ~= threads:parent() do k:expand(held) end
  k:set_memory(held, "registers")
  local stores
  repeat
    local loads
    loads, stores = k:fission(load)
    load = loads
  until stores:parent() == threads:parent()
  return stores
end

---@param k Kernel
---@param rows Handle over one block's rows
---@param tiling ThreadTiling
---@param is_whole boolean whether the block is full, and so worth double buffering
local function fill_block(k, rows, tiling, is_whole)
  local block, thread = tiling.block, tiling.thread
  local across = block[2] // thread[2]
  local threads = block[1] // thread[1] * across
  local result = rows:writes()[1].buffer
  local _, columns, depth = table.unpack(nest.loops(rows))
  local _, copy_in, copy_out = k:stage(rows, result, {
    name = "acc",
    layout = ("i, j -> i / %d * %d + j / %d, i %% %d, j %% %d"):format(
      thread[1], across, thread[2], thread[1], thread[2]),
    memory = "registers",
  })
  local steps, within, rest = k:split(depth, block[3], { tail = "cut" })
  k:reorder(steps, rows, columns)
  rows = steps:body()[1]

  local stores, last = {}, nil
  for _, factor in ipairs(rows:reads()) do
    if not factor.memory and factor.parts and #factor.parts == 2 then
      local run = nest.varies(factor, rows) and thread[1] or thread[2]
      last = k:spread(stage_factor(k, rows, factor, within, run), threads)
      if is_whole then last = through_registers(k, last, factor) end
      stores[#stores + 1] = last
    end
  end
  for _, part in pairs({ copy_in, rows, rest and rest:parent():parent(), copy_out }) do
    share(k, part, thread)
  end
  if not (is_whole and last) then return end
  -- The next tiles are loaded before this step's arithmetic, and stored after it.
  local steady = k:pipeline(last, 1)
  for n = #stores, 1, -1 do
    local store = steady:find(stores[n])
    repeat
      local body, position = steady:body(), 1
      while body[position] ~= store do position = position + 1 end
    until not (body[position + 1] and k:try(k.swap, k, store, body[position + 1]))
  end
end

---Makes `sum + a * b` one operation, which the opt-in `contract` permits.
---@param k Kernel
---@param update Handle
local function contract(k, update)
  local _, value = update:sides()
  local sum, product = table.unpack(value.parts or {})
  if value.op ~= "+" or product.op ~= "*" then return end
  local left, right = table.unpack(product.parts)
  k:rewrite(update, "_", ("fma(%s, %s, %s)"):format(left.text, right.text, sum.text))
end

---Runs a nest `rows { columns { depth { update } } }` on a GPU without its tensor cores. Each block
---takes a tile of the result and brings the factors through shared memory, double buffered; each
---thread keeps a part of that tile in registers. Every element is summed in the original order.
---@param k Kernel
---@param name Name the loop over rows
---@param tiling ThreadTiling
return function(k, name, tiling)
  if type(tiling) ~= "table" or #(tiling.block or {}) ~= 3 or #(tiling.thread or {}) ~= 2 then
    error(USAGE)
  end
  local loops = nest.loops(k:loop(name))
  if #loops ~= 3 or not loops[1]:writes()[1] then
    local form = "it must hold a loop over columns, and that a loop that accumulates"
    loops[1]:refuse("tile it for threads", form)
  end
  for _, update in ipairs(loops[3]:body()) do
    if update:kind() == "assignment" then k:try(contract, k, update) end
  end
  nest.skip_if_empty(loops[1], loops[3])
  local block = tiling.block
  local blocks, within = k:tile({ loops[1], loops[2] }, { block[1], block[2] })
  local height, width = within[1]:extent(), within[2]:extent()
  local is_full = ("%s == %d && %s == %d"):format(height, block[1], width, block[2])
  local whole, edge = k:specialize(within[1], is_full)
  if whole then fill_block(k, whole, tiling, true) end
  if edge then fill_block(k, edge, tiling, false) end
  for _, loop in ipairs(blocks) do k:distribute(loop, "blocks") end
end
