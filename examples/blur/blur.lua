-- Strips of rows on threads; within a strip, `rows` is a ring of three.
local k = kernel("blur")
local strips, lines = k:split("y#2", 32)
k:slide("rows", lines)
for _, x in ipairs(k:find_all("x")) do k:vectorize(x) end
k:parallelize(strips)
