std = "lua54"
read_globals = { "kernel", "target" }
max_line_length = 100

-- Definitions for editors: they declare the globals, and their functions have no bodies.
files["scripts/loopwright/types.lua"] = { globals = { "kernel", "target" } }
files["scripts/loopwright/methods.lua"] = { unused = false, max_line_length = false }
