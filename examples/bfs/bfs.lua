-- Each thread lowers distances in a copy of its own, without a branch that could be mispredicted.
local k = kernel("bfs")
local COPIES = 2

k:scatter_on_threads("u", "distance", COPIES)
