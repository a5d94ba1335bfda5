-- Each thread scatters into a copy of its own. More copies allow more threads, and cost a pass.
local k = kernel("pagerank")
k:allow("reassociate")
local COPIES = 2

local _, dividing = k:bind("next[_] = next[_] + _", "rank[_] / f32(_)", { name = "share" })
k:hoist(dividing)

-- Asking ahead pays only once the ranks have outgrown the second-level cache.
local small, large = k:specialize("u", "n <= 200000")
k:scatter_on_threads(small, "next", COPIES, { run = 4096 })
local copies, run = k:scatter_on_threads(large, "next", COPIES, { run = 16384 })
k:prefetch_ahead(run:find("e"), copies:name(), 64)
for _, loop in ipairs(k:find_all("v")) do k:vectorize(loop) end
