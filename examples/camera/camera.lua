-- Strips on threads. Each pair of rows is demosaiced just before it is developed.
local k = kernel("camera")
local clean, demosaic, develop = table.unpack(k:find_all("x"))
local colours = k:loop("c")
local quads, pair = k:split("y#3", 2, { tail = "perfect" })
k:reorder(quads, pair, develop, colours)
local strips, rows = k:split(quads, 16)
k:compute_at("rgb", rows, { trim = true })
k:compute_at("clean", strips)
k:stage(rows, "matrix")

-- No target gathers bytes, so the curve gets a plain loop of its own, over a run of each colour.
local _, run = k:split(develop, 256)
local clamped, clamp = k:bind("tone = _", "min(_, _)", { name = "clamped" })
k:substitute("tone = _")
k:expand(clamped)
k:expand(clamped)
k:layout(clamped, "x, c -> c, x")
k:fission(clamp)
local _, look_up = k:fission(colours)
k:reorder(look_up:body()[1], look_up)
local _, eight = k:split(look_up, 8, { tail = "cut" })
k:unroll(eight)

local _, whole = k:split(demosaic, target.vectors.u16.lanes, { tail = "cut" })
for _, loop in ipairs({ run, whole, clean }) do k:vectorize(loop) end

-- The next strip's samples arrive meanwhile.
local ahead = ("32 * yoo + 2 * yoi + yi + 38, 256 * xo + %d * xio"):format(target.vectors.i32.lanes)
k:prefetch(run:body()[1], "raw", ahead, { locality = 2 })
k:parallelize(strips)
