-- A block for each row. A row that fits in its threads' registers is read and written only once.
local k = kernel("softmax")
k:allow("reassociate", "approximate")
k:rewrite("y[_] = y[_] / _", "_", "y[r][i] * (1.0f / sum)")

local versions = { k:specialize("r", "n <= 1024", "n <= 4096", "n <= 16384") }
for size, threads in ipairs({ 128, 256, 1024, 1024 }) do
  local rows = versions[size]
  local passes = rows:find_all("i")
  if size < #versions then
    k:cache_in_registers(rows, "x", threads)
    k:cache_in_registers(rows, "y", threads)
  end
  for _, pass in ipairs(passes) do k:spread(pass, threads, { warps = true }) end
  k:distribute(rows, "blocks")
end
