-- Strips of rows on threads, with seven rows of `gray` in a ring.
local k = kernel("unsharp")
k:allow("contract")
local gray, down, across, colour = table.unpack(k:find_all("x"))
local rows = k:loop("y#4")
k:reorder(rows, colour, "c")
k:unroll("c")
local strips = k:fuse_stages({ "gray", "down", "gain" }, rows, 64)
k:fuse(across, colour)
k:store_at("gain", across)
local interior = k:peel_edges(across)
for _, x in ipairs({ gray, down, interior }) do k:vectorize(x) end

-- The next rows of the input and the output arrive while the blurs run.
for plane = 0, 2 do
  local column = ("%d * xo"):format(target.vectors.f32.lanes)
  k:prefetch(interior:body()[1], "in", ("%d, y + 1, %s"):format(plane, column), { locality = 2 })
  k:prefetch(down:body()[1], "out", ("%d, y - 3, %s"):format(plane, column), { locality = 2 })
end
k:parallelize(strips)
