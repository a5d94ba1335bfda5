-- Strips of rows on threads, with three rows of each stage in a ring.
local k = kernel("harris")
k:allow("contract")
local gray, across, down, response = table.unpack(k:find_all("x"))
local strips = k:fuse_stages({ "gray", "gx", "gy" }, "y#4", 64)
for _, x in ipairs({ gray, across, down, response }) do k:vectorize(x) end

-- The last stage does most of the arithmetic, so the next row arrives meanwhile.
for plane = 0, 2 do
  local next_row = ("%d, y + 1, %d * xo"):format(plane, target.vectors.f32.lanes)
  k:prefetch(response:body()[1], "in", next_row, { locality = 2 })
end
k:parallelize(strips)
