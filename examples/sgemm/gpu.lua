-- C += A * B in single precision, without tensor cores.
local k = kernel("sgemm")
k:allow("contract")
k:thread_tile("i", { block = { 128, 128, 8 }, thread = { 8, 8 } })
