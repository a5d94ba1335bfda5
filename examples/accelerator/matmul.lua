-- Two blocks of 64 x 128 sums fill the accumulator: one is stored while the other is computed.
local k = kernel("matmul")
k:tensorize("i", { tiles = { 4, 8 }, copies = { 2, 4 } })
