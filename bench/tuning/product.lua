-- A space that is cheap enough to measure in full: the compiler does the vectorizing. The first
-- options are the smallest, so that a search gets no hint from them.
local k = kernel("product")
k:assume("n % 256 == 0")
local function split(loop, size) return k:split(loop, size, { tail = "perfect" }) end

local across, columns = split("j", choose("columns", { 32, 64, 128, 256 }))
local down, depth = split("k", choose("depth", { 16, 64, 256 }))
local strips, rows = split("i", choose("rows", { 1, 2, 4, 8 }))
local runs, steps = split(depth, choose("steps", { 1, 2, 4, 8 }))
k:reorder(across, down, strips, runs, columns, rows, steps)
k:unroll(steps)
k:unroll(rows)
