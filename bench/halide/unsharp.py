"""examples/unsharp in Halide: strips of rows on threads, and a sliding window within each."""

import halide as hl

GAUSSIAN = [hl.f32(weight) for weight in (0.2707, 0.2167, 0.1113, 0.0366)]


def smoothed(at):
    total = GAUSSIAN[0] * at(0)
    for d in (1, 2, 3):
        total += GAUSSIAN[d] * (at(-d) + at(d))
    return total


def pipeline(lanes: int) -> tuple[list, hl.Func]:
    image = hl.ImageParam(hl.Float(32), 3, "image")
    x, y, c, line = map(hl.Var, ("x", "y", "c", "line"))
    gray, down, gain, out = map(hl.Func, ("gray", "down", "gain", "out"))
    edged = hl.BoundaryConditions.repeat_edge(image, [(0, image.width()), (0, image.height())])
    gray[x, y] = sum(hl.f32(w) * edged[x, y, n] for n, w in enumerate((0.299, 0.587, 0.114)))
    down[x, y] = smoothed(lambda d: gray[x, y + d])
    gain[x, y] = (2 * gray[x, y] - smoothed(lambda d: down[x + d, y])) / gray[x, y]
    out[x, y, c] = gain[x, y] * image[x, y, c]

    out.bound(c, 0, 3).reorder(c, x, y).unroll(c).vectorize(x, lanes)
    out.split(y, y, line, 64).parallel(y)
    for stage in (gray, down):
        stage.store_at(out, y).compute_at(out, line).vectorize(x, lanes)
        stage.align_storage(x, lanes).align_bounds(x, lanes)
    return [image], out
