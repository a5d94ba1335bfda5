-- Bit-exact: each row is still summed in order.
local k = kernel("spmv")

k:prefetch_ahead("e", "x", 64)

-- Threads take runs of rows as they become free, which evens out rows of any length.
k:parallelize("i", { chunk = 1024 })
