"""examples/local_laplacian in Halide. The coarser levels are stored; the finest tones are computed
twice, in a sliding window for the next level and again for the result."""

import halide as hl

TONES, LEVELS = 8, 4
STEP = 1 / (TONES - 1)
x, y, k, line = map(hl.Var, ("x", "y", "k", "line"))


def shrink(fine, width, height, lanes):
    """The next level, stored."""
    flat, coarse = hl.Func(), hl.Func()

    def taps(at, size):
        def edged(d):
            return at(lambda v: hl.clamp(hl.likely(2 * v + d), 0, size - 1))

        return edged(-1) + edged(2) + 3 * (edged(0) + edged(1))

    flat[x, y, k] = taps(lambda place: fine[x, place(y), k], height)
    coarse[x, y, k] = taps(lambda place: flat[place(x), y, k], width) / 64
    coarse.compute_root().reorder_storage(x, k, y).align_storage(x, lanes)
    coarse.split(y, y, line, 16, hl.TailStrategy.GuardWithIf).reorder(x, line, k, y)
    coarse.parallel(y).vectorize(x, lanes)
    flat.store_at(coarse, y).compute_at(coarse, line).vectorize(x, lanes)
    return coarse


def grown(at, width, height):
    up, back = 0.25 + 0.5 * hl.f32(y % 2), 0.25 + 0.5 * hl.f32(x % 2)
    above, below = (hl.clamp((y + d) / 2, 0, height - 1) for d in (-1, 1))
    left, right = (hl.clamp(hl.likely((x + d) / 2), 0, width - 1) for d in (-1, 1))

    def column(place):
        return up * at(place, above) + (1 - up) * at(place, below)

    return back * column(left) + (1 - back) * column(right)


def pipeline(lanes: int) -> tuple[list, hl.Func]:
    amount, image = hl.Param(hl.Float(32), "amount"), hl.ImageParam(hl.Float(32), 2, "image")
    image.dim(0).set_min(0).dim(1).set_min(0)
    sizes = [(image.width(), image.height())]
    images, tones = [hl.Func()], [hl.Func()]
    images[0][x, y, k] = image[x, y]
    d = image[x, y] - hl.f32(k) * hl.f32(STEP)
    tones[0][x, y, k] = image[x, y] + amount * d * hl.exp(d * d * hl.f32(-0.5 / STEP**2))
    windowed = hl.Func()
    windowed[x, y, k] = tones[0][x, y, k]
    for level in range(1, LEVELS):
        images.append(shrink(images[-1], *sizes[-1], lanes))
        tones.append(shrink(windowed if level == 1 else tones[-1], *sizes[-1], lanes))
        sizes.append(tuple((size + 1) / 2 for size in sizes[-1]))
    windowed.store_at(tones[1], k).compute_at(tones[1], line).vectorize(x, lanes)

    result = hl.Func()
    result[x, y] = images[-1][x, y, 0]
    for level in reversed(range(LEVELS - 1)):
        base, coarse, result = result, tones[level + 1], hl.Func()
        total = grown(lambda u, v: base[u, v], *sizes[level + 1])
        for n in range(TONES):
            detail = tones[level][x, y, n] - grown(lambda u, v: coarse[u, v, n], *sizes[level + 1])
            total += hl.max(1 - hl.abs(images[level][x, y, 0] * (TONES - 1) - n), 0) * detail
        result[x, y] = total
        result.compute_root().split(y, y, line, 16, hl.TailStrategy.GuardWithIf).parallel(y)
        result.vectorize(x, lanes, hl.TailStrategy.GuardWithIf)
    result.output_buffer().dim(0).set_min(0).dim(1).set_min(0)
    return [amount, image], result
