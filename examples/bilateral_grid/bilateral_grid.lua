-- The grid keeps each cell's planes side by side. The blurs then take whole cells as vectors, and
-- the 64 pixels of a cell look up their levels in registers.
local k = kernel("bilateral_grid")
k:allow("contract")
local bins, binning = k:bind("bin = _", "_", { name = "bins" })
k:rewrite("bin = _", "_", "bins & 15") -- A mask or a clamp in a subscript bounds the planes in use.
k:bind("level = _", "i32(height)", { name = "below" })
for _, name in ipairs({ "v", "bin", "level" }) do k:substitute(name .. " = _") end
k:remove("smooth_0")
local clear, splat, deep, wide, smooth, slice = table.unpack(k:loops())
local cells, rows, depth = splat:find("x"), wide:find("y"), deep:find("z")
k:reorder("grid_1", "grid_2", clear)
for _, p in ipairs({ deep, wide, smooth }) do k:reorder(p:find("y"), p:find("x"), p) end
for _, name in ipairs({ "deep", "grid" }) do k:compute_at(name, rows, { trim = true }) end

-- Four cells take turns, so that no sum waits for its last addition.
local _, group = k:split((cells:peel_edges()), 4, { tail = "cut" })
bins, binning = group:find(bins), group:find(binning)
k:reorder(group:find("dy"), group)
k:collapse(group, group:find("dx"), { name = "i" })
k:expand(bins)
k:unroll(k:reindex(select(2, k:fission(binning)), "i % 4 * 8 + i / 4"))

local across, right = k:split(slice:find("x"), 8, { tail = "cut" })
local _, down = k:split(slice, 8)
k:compute_at("smooth", (k:split(slice, 8)))
k:specialize(down, down:extent() .. " == 8")
k:reorder(across, down)
for _, name in ipairs({ "in", "out" }) do k:stage(down, name, { layout = "y, x -> 8 * y + x" }) end
local pixels = k:collapse(down, right)

for _, name in ipairs({ "grid", "deep" }) do k:layout(name, "p, x -> x, p") end
for _, name in ipairs({ "wide", "smooth" }) do k:layout(name, "p, y, x -> y, x, p") end
for _, loop in ipairs({ clear, group, depth, wide, smooth, pixels }) do k:vectorize(loop) end
k:parallelize(rows)
k:parallelize(slice)
