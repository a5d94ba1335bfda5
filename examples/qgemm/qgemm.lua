-- Each lane adds four products of bytes at a time. Without VNNI, x86 saturates the sum of each pair
-- at 16 bits, which the declared range of A is proved never to reach.
local k = kernel("qgemm")
local vector = target.vectors.i32
local vectors = math.max(vector.registers // 8, 1)
local width = vectors * vector.lanes

-- Few rows would not repay the packing, so their vectors run along K. So do those of spare columns.
local many, few = k:specialize("i", "M >= 16")
k:reorder(few:find("j"), few)
k:vectorize(few:find("k"))
local whole, spare = k:cut(many:find("j"), ("N / %d * %d"):format(vector.lanes, vector.lanes))
k:separate(spare)
k:vectorize(spare:find("k"))

-- Each thread packs panels of B, and runs all rows of A past them.
local panels = k:split(whole, width, { outer = "panel" })
k:reorder(panels, many)
k:pack(many, "B", width, { transposed = true, group = 4 })
k:register_tile(many, { { rows = 4, vectors = vectors }, { rows = 1, vectors = vectors } })
k:parallelize(panels)
