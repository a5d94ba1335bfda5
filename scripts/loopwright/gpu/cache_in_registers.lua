---Keeps the row of an array that one iteration touches in the registers of a block's threads, each
---element with the thread that `spread` gives it under `{ warps = true }`.
---@param k Kernel
---@param name Name the loop over blocks
---@param buffer string
---@param threads integer
---@return Handle declaration
return function(k, name, buffer, threads)
  if math.type(threads) ~= "integer" then
    error('cache_in_registers needs a number of threads: k:cache_in_registers("r", "x", 256)')
  end
  local _, iteration = k:split(name, 1, { outer = k:loop(name):name() })
  local row, copy_in, copy_out = k:stage(iteration, buffer, {
    name = buffer .. "_row",
    layout = ("i -> i %% %d / 32, i %% 32, i / %d"):format(threads, threads),
    memory = "registers",
  })
  k:unroll(iteration)
  for _, copy in pairs({ copy_in, copy_out }) do k:spread(copy, threads, { warps = true }) end
  return row
end
