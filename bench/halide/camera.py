"""examples/camera in Halide: strips on threads, and a pair of rows at a time within each."""

import halide as hl


def mean(a, b):
    return hl.u16((hl.u32(a) + b + 1) / 2)


def pipeline(lanes: int) -> tuple[list, hl.Func]:
    raw, matrix = hl.ImageParam(hl.UInt(16), 2, "raw"), hl.ImageParam(hl.Int(16), 2, "matrix")
    curve = hl.ImageParam(hl.UInt(8), 1, "curve")
    x, y, c, pair, dx, dy = map(hl.Var, ("x", "y", "c", "pair", "dx", "dy"))
    clean, rgb, tone, out = map(hl.Func, ("clean", "rgb", "tone", "out"))
    nearby = hl.max(raw[x, y + 2], raw[x + 4, y + 2], raw[x + 2, y], raw[x + 2, y + 4])
    clean[x, y] = hl.min(raw[x + 2, y + 2], nearby)

    def at(right, down):
        return clean[x + 2 + right, y + 2 + down]

    def between(right, down):
        return mean(at(-right, -down), at(right, down))

    own, across, along = at(0, 0), between(1, 0), between(0, 1)
    cross, diagonal = mean(across, along), mean(between(-1, 1), between(1, 1))
    red = (own, across, along, diagonal)
    quads = (red, (cross, own, own, cross), red[::-1])
    rgb[x, y, c] = hl.mux(c, [hl.mux(y % 2 * 2 + x % 2, quad) for quad in quads])
    mixed = sum(hl.i32(matrix[n, c]) * hl.i16(rgb[x, y, n]) for n in range(3)) + matrix[3, c]
    tone[x, y, c] = hl.u16(hl.clamp(mixed >> 8, 0, 1023))
    out[x, y, c] = curve[hl.unsafe_promise_clamped(hl.i32(tone[x, y, c]), 0, 1023)]

    out.output_buffer().dim(0).set_min(0).dim(1).set_min(0)
    out.bound(c, 0, 3).align_bounds(x, 2).align_bounds(y, 2)
    out.split(y, y, dy, 2).split(y, y, pair, 32).reorder(x, c, dy, pair, y).parallel(y)
    out.unroll(x, 8)
    tone.compute_at(out, dy).store_at(out, y).reorder(c, x, y).unroll(c).vectorize(x, 2 * lanes)
    rgb.compute_at(out, pair).store_at(out, y).fold_storage(y, 2)
    rgb.tile(x, y, dx, dy, 2, 2, hl.TailStrategy.RoundUp).reorder(dx, dy, c, x, y)
    rgb.unroll(dx).unroll(dy).unroll(c).vectorize(x, 2 * lanes)
    clean.compute_at(out, pair).store_at(out, y).fold_storage(y, 4).vectorize(x, 2 * lanes)
    return [raw, matrix, curve], out
