-- Eight steps on one slanted tile of the grid at a time, while it stays in the cache.
local k = kernel("jacobi")

local tiles, sweeps = k:time_tile("t", 8, { 64, 1024 })

-- A tile needs only those above it and to its left, so a diagonal of them can run at once.
k:skew(tiles[2], tiles[1])
k:reorder(tiles[2], tiles[1])
k:parallelize(tiles[1])
for _, sweep in ipairs(sweeps) do k:vectorize(sweep[2]) end
