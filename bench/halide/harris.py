"""examples/harris in Halide: strips of rows on threads, and sliding windows within each."""

import halide as hl


def sobel(at):
    """`at(along, across)` is a neighbour."""
    return (at(1, -1) - at(-1, -1) + 2 * (at(1, 0) - at(-1, 0)) + (at(1, 1) - at(-1, 1))) / 8


def pipeline(lanes: int) -> tuple[list, hl.Func]:
    image = hl.ImageParam(hl.Float(32), 3, "image")
    x, y, line = map(hl.Var, ("x", "y", "line"))
    gray, gx, gy, out = map(hl.Func, ("gray", "gx", "gy", "out"))
    gray[x, y] = sum(hl.f32(w) * image[x, y, n] for n, w in enumerate((0.299, 0.587, 0.114)))
    gx[x, y] = sobel(lambda along, across: gray[x + 1 + along, y + 1 + across])
    gy[x, y] = sobel(lambda along, across: gray[x + 1 + across, y + 1 + along])

    def window(a, b):
        return sum(a[x + dx, y + dy] * b[x + dx, y + dy] for dy in range(3) for dx in range(3))

    xx, yy, xy = window(gx, gx), window(gy, gy), window(gx, gy)
    out[x, y] = xx * yy - xy * xy - hl.f32(0.04) * (xx + yy) * (xx + yy)

    out.split(y, y, line, 64).parallel(y).vectorize(x, lanes)
    for stage in (gray, gx, gy):
        stage.store_at(out, y).compute_at(out, line).vectorize(x, lanes).align_storage(x, lanes)
    gx.compute_with(gy, x)
    return [image], out
