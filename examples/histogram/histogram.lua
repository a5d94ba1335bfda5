local k = kernel("histogram")

-- Each tile counts by itself, on any thread.
local tiles, tile = k:split("i", 1 << 18)
local parts = k:partial(tiles, "counts")

-- Neighbouring pixels are often equal. Four tables in turn keep their updates from waiting.
local runs, run = k:split(tile, 4, { tail = "cut" })
k:partial(run, parts, { around = runs, name = "tables" })
k:unroll(run)
k:parallelize(tiles)
