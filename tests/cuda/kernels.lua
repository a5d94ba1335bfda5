local function over_threads(k, loop, options)
  local outer, inner = k:split(loop, 64)
  k:distribute(outer, "blocks", options)
  k:distribute(inner, "lanes", options)
end

local k = kernel("strided")
k:distribute("i", "blocks")
over_threads(k, "j")

k = kernel("rotate")
k:distribute("i", "blocks")
k:distribute("j", "lanes")

k = kernel("triangle")
k:distribute("i", "blocks")
k:distribute("j", "blocks")

k = kernel("scatter")
k:allow("reassociate", "nondeterministic")
over_threads(k, "i", { atomic = "y" })

k = kernel("clip")
over_threads(k, "i")

over_threads(kernel("deal"), "i")
over_threads(kernel("affine"), "i")

k = kernel("stats::above")
k:allow("reassociate", "nondeterministic")
k:fission("count = _ + _")
over_threads(k, "i#2", { atomic = "largest" })
over_threads(k, "i", { atomic = "count" })

k = kernel("tally")
over_threads(k, "i#2", { atomic = "bits" })
over_threads(k, "i")

k = kernel("smooth")
local passes = k:find("t"):find_all("i")
for _, pass in ipairs(passes) do over_threads(k, pass) end

k = kernel("flip")
k:distribute("b", "blocks")
k:set_memory("tile", "shared_swizzled128")
k:distribute("g", "warpgroups")
k:distribute("i", "lanes")
k:distribute("j", "lanes")
