-- Each thread loads and stores four neighbours at once.
local k = kernel("gelu")
k:allow("approximate")

local blocks, block = k:split("i", 1024, { outer = "block" })
k:distribute(blocks, "blocks")
k:spread(block, 256, { each = 4 })
