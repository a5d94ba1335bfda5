local nest = require("loopwright.nest")
local reduce = require("loopwright.gpu.reduce")

local USAGE = 'spread needs a number of threads, in whole warps: k:spread("i", 256)'

---The loop, and those perfectly nested in it that are short and update nothing in common.
---@param loop Handle
---@return Handle[]
local function loops_of(loop)
  local loops = nest.loops(loop)
  for n = 2, #loops do
    if not select(2, loops[n]:extent()) or #nest.totals(loops[n]) > 0 then
      return table.move(loops, 1, n - 1, 1, {})
    end
  end
  return loops
end

---Replaces a copying loop by the first of the target's instructions that can do it.
---@param k Kernel
---@param copy Handle
---@return boolean is_done
local function copy_at_once(k, copy)
  for _, instruction in ipairs(copy:instructions()) do
    if k:try(k.replace, k, copy, instruction) then return true end
  end
  return false
end

---Moves a thread's neighbouring elements with one instruction for each array that allows it.
---@param k Kernel
---@param run Handle
---@param each integer
local function widen(k, run, each)
  local count = run:extent()
  if count ~= each then run = k:specialize(run, ("%s == %d"):format(count, each)) end
  if not run or copy_at_once(k, run) then return end
  local seen = {}
  for _, elements in ipairs({ run:reads(), run:writes() }) do
    for _, element in ipairs(elements) do
      local is_in_memory = nest.varies(element, run) and element.memory ~= "registers"
      if is_in_memory and not seen[element.buffer] then
        seen[element.buffer] = true
        k:try(function()
          local options = { name = nest.stem(element) .. "_run", memory = "registers" }
          local _, copy_in, copy_out = k:stage(run, element.buffer, options)
          for _, copy in pairs({ copy_in, copy_out }) do
            if not copy_at_once(k, copy) then copy:refuse("widen it", "no instruction fits") end
          end
        end)
      end
    end
  end
end

---Shares a nest's iterations among the threads of a block, neighbours to neighbours, so that their
---accesses coalesce. Updates of one element become a reduction by warp shuffles.
---@param k Kernel
---@param name Name a loop in code for one block, or a condition around one
---@param threads integer
---@param options? { each: integer?, warps: boolean? } `each` neighbours go to one thread, and move
---at once where they can; `warps` numbers the threads by warp and lane, as reductions do
---@return Handle threads the outermost loop over threads
---@return Handle? turns the loop over one thread's turns, if it has several
return function(k, name, threads, options)
  if math.type(threads) ~= "integer" or threads < 32 or threads % 32 ~= 0 then error(USAGE) end
  options = options or {}
  local loop = type(name) == "string" and k:loop(name) or name
  while loop:kind() == "if" do loop = loop:body()[1] end
  if not target.gpu then loop:refuse("spread it", target.name .. " is no GPU") end
  local loops, run = loops_of(k:loop(loop)), nil
  for _, each in ipairs(loops) do nest.start_at_zero(each) end
  if (options.each or 1) > 1 then
    -- The few elements that a single loop leaves over stay with the block's first thread.
    local tail = #loops == 1 and "cut" or "guard"
    loops[#loops], run = k:split(loops[#loops], options.each, { inner = "e", tail = tail })
    if not run then loop:refuse("spread it", "it has fewer iterations than one thread takes") end
  end
  loop = nest.flatten(k, loops, "element")

  local totals = nest.totals(loop)
  for _, total in ipairs(totals) do reduce.start(k, loop, total, threads) end
  local rounds, all = k:split(loop, threads, { outer = "turn", inner = "thread" })
  local turns = rounds:extent()
  if math.type(turns) == "integer" then nest.square(all) end
  k:reorder(all, rounds)
  nest.square(all)
  if options.warps or #totals > 0 then
    all = reduce.by_warps(k, all)
  else
    k:distribute(all, "lanes")
  end
  if run then widen(k, run, options.each) end
  if turns == 1 then k:unroll(rounds) end
  return all, turns ~= 1 and rounds or nil
end
