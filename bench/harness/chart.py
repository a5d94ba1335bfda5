"""Results as an SVG chart: each kernel's speed over its best peer's, on a logarithmic axis."""

import math
from html import escape
from itertools import groupby
from statistics import geometric_mean

from .results import Row

WIDTH, LEFT, RIGHT, TOP = 760, 250, 710, 56
BAR, LINE = 9, 26
COLOURS = ("#1f6fb2", "#e08a1e")  # One thread, and all.


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def mean_speeds(rows: list[Row]) -> dict[int, float]:
    """Over the sizes, by index into COLOURS."""
    kinds = ([r for r in rows if r.threads == 1], [r for r in rows if r.threads > 1])
    return {
        index: geometric_mean(row.speed(row.ours) for row in kind)
        for index, kind in enumerate(kinds)
        if kind
    }


def draw(rows: list[Row]) -> str:
    """`rows` are ordered by group, then by kernel."""
    rows = [row for row in rows if row.speed(row.ours)]
    kernels = [list(same) for _, same in groupby(rows, lambda row: row.kernel.name)]
    octaves = [math.log2(speed) for same in kernels for speed in mean_speeds(same).values()]
    low, high = math.floor(min([-1, *octaves])), math.ceil(max([1, *octaves]))

    def position(ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log2(ratio) - low) / (high - low)

    marks, y = [], TOP
    for group, members in groupby(kernels, lambda same: same[0].kernel.group):
        marks.append(text(10, y + 16, group, 'font-weight="bold"'))
        y += LINE
        for same in members:
            peers = ", ".join(dict.fromkeys(row.best_peer for row in same))
            marks.append(text(20, y + 13, f"{same[0].kernel.name} / {peers}"))
            for index, speed in mean_speeds(same).items():
                start, end = sorted((position(1), position(speed)))
                top = y + index * (BAR + 1)
                marks.append(box(start, top, max(end - start, 1), BAR, COLOURS[index]))
                marks.append(text(end + 4, top + BAR - 1, f"{speed:.2f}", 'font-size="10"'))
            y += LINE

    frame = [box(0, 0, WIDTH, y + 10, "white")]
    frame.append(text(10, 20, "Speed over the best peer's; above 1 is faster", 'font-size="14"'))
    for index, title in enumerate(("one thread", "all threads")):
        frame.append(box(RIGHT - 190 + 100 * index, 11, BAR, BAR, COLOURS[index]))
        frame.append(text(RIGHT - 176 + 100 * index, 20, title))
    for ratio in (2.0**octave for octave in range(low, high + 1)):
        frame.append(box(position(ratio), TOP - 6, 1, y - TOP, "#555" if ratio == 1 else "#ddd"))
        frame.append(text(position(ratio), TOP - 12, f"{ratio:g}x", 'text-anchor="middle"'))
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y + 10}" width="{WIDTH}"'
        ' font-family="sans-serif" font-size="12">'
    )
    return "\n".join([head, *frame, *marks, "</svg>\n"])
