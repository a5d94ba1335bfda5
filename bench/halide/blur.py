"""examples/blur in Halide."""

import halide as hl

x, y, lane, line, strip = map(hl.Var, ("x", "y", "lane", "line", "strip"))


def stages() -> tuple[hl.ImageParam, hl.Func, hl.Func]:
    image = hl.ImageParam(hl.UInt(16), 2, "image")
    rows, out = hl.Func("rows"), hl.Func("out")
    rows[x, y] = (image[x, y] + image[x + 1, y] + image[x + 2, y]) / 3
    out[x, y] = (rows[x, y] + rows[x, y + 1] + rows[x, y + 2]) / 3
    return image, rows, out


def pipeline(lanes: int) -> tuple[list, hl.Func]:
    """Tiles one vector wide, whose first pass stays in registers, as in our own schedule."""
    image, rows, out = stages()
    out.tile(x, y, lane, line, 2 * lanes, 8).unroll(line).vectorize(lane)
    out.split(y, strip, y, 8).parallel(strip)
    rows.compute_at(out, x).vectorize(x).unroll(y)
    return [image], out


def stock(lanes: int) -> tuple[list, hl.Func]:
    """A sliding window in strips, as Halide's authors schedule it, on the widest vectors."""
    image, rows, out = stages()
    out.split(y, strip, line, 32).parallel(strip).vectorize(x, 2 * lanes)
    rows.store_at(out, strip).compute_at(out, x).vectorize(x, 2 * lanes)
    return [image], out
