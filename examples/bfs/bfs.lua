-- Each thread lowers distances in a copy of its own, without a branch that could be mispredicted.
local k = kernel("bfs")
local COPIES = 2

-- Asking ahead pays only once the distances have outgrown the second-level cache.
local small, large = k:specialize("u", "n <= 200000")
k:scatter_on_threads(small, "distance", COPIES, { run = 4096 })
local copies, run = k:scatter_on_threads(large, "distance", COPIES, { run = 16384 })
k:prefetch_ahead(run:find("e"), copies:name(), 32)
