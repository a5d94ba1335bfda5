-- Tiles one vector wide, whose first pass stays in registers. Rows of tiles go on threads.
local k = kernel("blur")
local height, lanes = 4, target.vectors.u16.lanes
local tiles = k:tile({ "y#2", "x#2" }, { height, lanes })
k:compute_at("rows", tiles[2])
local whole = k:cut(tiles[2], "W / " .. lanes)
k:specialize(whole, ("H - %d * yo >= %d"):format(height, height))
for _, name in ipairs({ "x", "xi" }) do
  for _, loop in ipairs(k:find_all(name)) do k:vectorize(loop) end
end

-- Each tile asks for the rows of the one that is four further on.
local ahead = ("%d * yo + %%s, %d * (xo + 4)"):format(height, lanes)
local across, down = whole:find("y"), whole:find("yi")
k:prefetch(down:body()[1], "in", ahead:format("yi + 2"))
k:prefetch(down:body()[1], "out", ahead:format("yi"))
k:unroll(across)
k:unroll(down)
k:parallelize(tiles[1])
