"""examples/blur in Halide: strips of rows on threads, and a sliding window within each."""

import halide as hl


def pipeline(lanes):
    image = hl.ImageParam(hl.UInt(16), 2, "image")
    x, y, line = hl.Var("x"), hl.Var("y"), hl.Var("line")
    rows, out = hl.Func("rows"), hl.Func("out")
    rows[x, y] = (image[x, y] + image[x + 1, y] + image[x + 2, y]) / 3
    out[x, y] = (rows[x, y] + rows[x, y + 1] + rows[x, y + 2]) / 3

    out.split(y, y, line, 32).parallel(y).vectorize(x, 2 * lanes)
    rows.store_at(out, y).compute_at(out, line).vectorize(x, 2 * lanes)
    return [image], out
