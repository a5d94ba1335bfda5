std = "lua54"
read_globals = { "kernel", "target", "choose", "prefer" }
max_line_length = 100

-- Definitions for editors: they declare the globals, and their functions have no bodies.
files["scripts/loopwright/types.lua"] = { globals = { "kernel", "target", "choose", "prefer" } }
files["scripts/loopwright/methods.lua"] = { unused = false, max_line_length = false }
