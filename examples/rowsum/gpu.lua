-- A block for each row. Its threads add up what they read, and then their sums by shuffles.
local k = kernel("rowsum")
k:allow("reassociate")

k:distribute("r", "blocks")
-- Four elements are one load if each row starts at a multiple of 16 bytes.
local aligned, other = k:specialize("r", "n % 4 == 0")
k:spread(aligned:find("i"), 256, { each = 4 })
k:spread(other:find("i"), 256)
