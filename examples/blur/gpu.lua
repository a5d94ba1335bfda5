-- A block for each tile. It computes the rows that the tile needs into shared memory.
local k = kernel("blur")

local tiles, within = k:tile({ "y#2", "x#2" }, { 30, 128 })
local rows, producer = k:compute_at("rows", tiles[2])
k:set_memory(rows, "shared")
for _, loop in ipairs(tiles) do k:distribute(loop, "blocks") end
k:spread(producer[1], 256)
k:spread(within[1], 256)
