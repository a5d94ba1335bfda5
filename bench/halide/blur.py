"""examples/blur in Halide: tiles one vector wide, whose first pass stays in registers."""

import halide as hl


def pipeline(lanes):
    image = hl.ImageParam(hl.UInt(16), 2, "image")
    x, y, lane, line, strip = map(hl.Var, ("x", "y", "lane", "line", "strip"))
    rows, out = hl.Func("rows"), hl.Func("out")
    rows[x, y] = (image[x, y] + image[x + 1, y] + image[x + 2, y]) / 3
    out[x, y] = (rows[x, y] + rows[x, y + 1] + rows[x, y + 2]) / 3

    out.tile(x, y, lane, line, 2 * lanes, 8).unroll(line).vectorize(lane)
    out.split(y, strip, y, 8).parallel(strip)
    rows.compute_at(out, x).vectorize(x).unroll(y)
    return [image], out
