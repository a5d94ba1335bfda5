"""examples/bilateral_grid in Halide: the grid is built and half blurred a row at a time, and the
last blur is done for each row of cells as it is sampled."""

import halide as hl

CELL, LEVELS, DEPTH = 8, 10, 12


def blur(at):
    return at(0) + at(4) + 4 * (at(1) + at(3)) + 6 * at(2)


def pipeline(lanes: int) -> tuple[list, hl.Func]:
    image = hl.ImageParam(hl.Float(32), 2, "image")
    x, y, z, c, line = map(hl.Var, ("x", "y", "z", "c", "line"))
    grid, deep, wide, smooth, out = map(hl.Func, ("grid", "deep", "wide", "smooth", "out"))
    edged = hl.BoundaryConditions.repeat_edge(image)

    pixel = hl.RDom([(0, CELL), (0, CELL)])
    v = edged[(x - 2) * CELL + pixel.x - CELL // 2, (y - 2) * CELL + pixel.y - CELL // 2]
    grid[x, y, z, c] = hl.f32(0)
    grid[x, y, hl.clamp(hl.i32(v * LEVELS + 0.5), 0, LEVELS) + 2, c] += hl.mux(c, [v, hl.f32(1)])
    deep[x, y, z, c] = blur(lambda d: grid[x, y, z + d, c])
    wide[x, y, z, c] = blur(lambda d: deep[x + d, y, z, c])
    smooth[x, y, z, c] = blur(lambda d: wide[x, y + d, z, c])

    height = image[x, y] * LEVELS
    level = hl.clamp(hl.i32(height), 0, LEVELS)
    up, down, right = height - level, hl.f32(y % CELL) / CELL, hl.f32(x % CELL) / CELL

    # Sums and counts alternate, so a pixel finds all four of a cell's values in one load.
    cells, planes = hl.Func("cells"), hl.Func("planes")
    cells[z, x, y] = smooth[x, y, z / 2, z % 2]

    def at(dy, dx):
        return cells[2 * level + z, x / CELL + dx, y / CELL + dy]

    planes[z, x, y] = hl.lerp(*(hl.lerp(at(dy, 0), at(dy, 1), right) for dy in (0, 1)), down)
    total, count = (hl.lerp(planes[n, x, y], planes[n + 2, x, y], up) for n in (0, 1))
    out[x, y] = total / count

    for stage, depth, step in ((grid, DEPTH + 4, 8), (deep, DEPTH, 4), (wide, DEPTH, 4)):
        stage.bound(c, 0, 2).bound(z, 0, depth).reorder_storage(c, z, x, y)
        stage.reorder(c, z, x, y).vectorize(c).vectorize(z, step)
    grid.compute_at(wide, y)
    grid.update().reorder(c, pixel.x, x, pixel.y, y).vectorize(c).unroll(pixel.x)
    deep.compute_at(wide, y)
    wide.compute_root().parallel(y)
    cells.compute_at(out, y).vectorize(z, 8)
    out.output_buffer().dim(0).set_min(0).dim(1).set_min(0)
    out.split(y, y, line, CELL, hl.TailStrategy.GuardWithIf).parallel(y)
    out.vectorize(x, lanes, hl.TailStrategy.GuardWithIf)
    planes.compute_at(out, line).bound(z, 0, 4).vectorize(z)
    planes.unroll(x, CELL, hl.TailStrategy.GuardWithIf)
    return [image], out
