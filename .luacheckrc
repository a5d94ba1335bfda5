std = "lua54"
read_globals = { "kernel", "target" }
max_line_length = 100
