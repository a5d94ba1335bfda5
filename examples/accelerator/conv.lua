-- Each row of the image is a product: pixels down, output channels across, and taps in depth.
local k = kernel("conv")
k:tensorize("x", { tiles = { 4, 8 }, copies = { 2, 4 } })
k:hoist_configuration()
