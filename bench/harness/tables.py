"""Results as Markdown."""

import re
from pathlib import Path
from statistics import geometric_mean

from .results import Row


def threads_text(threads: int) -> str:
    return f"{threads} thread{'' if threads == 1 else 's'}"


def time_text(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:#.3g}".rstrip(".") + f" {unit}"


def ratio_text(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.2f}"


def share_text(share: float) -> str:
    """The roofs are measured loops, so beyond them the figure says nothing."""
    return f"{share:.0%}" if share <= 1 else "at the roof"


def table(rows: list[Row], shows_peak: bool = False) -> str:
    """Rows with one number of threads. Without a peer, times stand in for the ratios."""
    names = list(dict.fromkeys(name for row in rows for name in row.seconds))
    # A column that is the best peer in every row would be all ones.
    names = [name for name in names if any(row.best_peer != name for row in rows)]
    columns = {name: [row.seconds.get(name) for row in rows] for name in names}
    if shows_peak:
        columns["peak"] = [row.roofs["arithmetic"] for row in rows]

    lines = [[threads_text(rows[0].threads), "Best peer", *columns, "Ours, of the roofline"]]
    lines.append(["---", *["---:"] * (len(lines[0]) - 1)])
    for index, row in enumerate(rows):
        peer = f"{row.best_peer}, {time_text(row.seconds[row.best_peer])}" if row.best_peer else ""
        times = [column[index] for column in columns.values()]
        cells = [ratio_text(row.speed(t)) or (time_text(t) if t else "") for t in times]
        roof = max(row.roofs, key=row.roofs.get)
        share = f"{share_text(row.roofs[roof] / row.ours)} ({roof})" if row.ours else ""
        lines.append([f"{row.kernel.name} {row.size}", peer, *cells, share])

    speeds = [list(filter(None, map(Row.speed, rows, column))) for column in columns.values()]
    if any(len(column) > 1 for column in speeds):
        for title, combine in (("Geometric mean", geometric_mean), ("Minimum", min)):
            cells = [ratio_text(combine(column)) if column else "" for column in speeds]
            lines.append([f"**{title}**", "", *cells, ""])

    widths = [max(map(len, column)) for column in zip(*lines)]
    return "".join(
        "| " + " | ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]) + " |\n"
        for first, *rest in lines
    )


def tables(rows: list[Row], shows_peak: bool = False) -> str:
    counts = sorted({row.threads for row in rows})
    return "\n".join(table([r for r in rows if r.threads == n], shows_peak) for n in counts)


def update_page(page: Path, rows: list[Row]) -> None:
    """Rewrites what stands between `<!-- bench: GROUP -->` and `<!-- end -->`."""

    def section(match: re.Match) -> str:
        group = [row for row in rows if row.kernel.group == match[1]]
        return f"<!-- bench: {match[1]} -->\n{tables(group)}<!-- end -->"

    pattern = re.compile(r"<!-- bench: (.*?) -->.*?<!-- end -->", re.DOTALL)
    page.write_text(pattern.sub(section, page.read_text()))
