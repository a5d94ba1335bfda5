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
        share = f"{row.roofs[roof] / row.ours:.0%} ({roof})" if row.ours else ""
        lines.append([f"{row.kernel.name} {row.size}", peer, *cells, share])

    speeds = [list(filter(None, map(Row.speed, rows, column))) for column in columns.values()]
    if any(len(column) > 1 for column in speeds):
        for title, combine in (("Geometric mean", geometric_mean), ("Minimum", min)):
            cells = [ratio_text(combine(column)) if column else "" for column in speeds]
            lines.append([f"**{title}**", "", *cells, ""])

    return markdown(lines)


def summary(rows: list[Row]) -> str:
    """A line for each kernel: geometric means over its sizes."""
    most = max(row.threads for row in rows)
    lines = [["Kernel", "Peer", "1 thread", "Its worst size", threads_text(most), "Our gain from them"]]
    lines.append(["---", "---", *["---:"] * 4])
    for name in dict.fromkeys(row.kernel.name for row in rows):
        own = [row for row in rows if row.kernel.name == name and row.ours and row.best_peer]
        one, many = ({row.size: row for row in own if row.threads == n} for n in (1, most))
        if not one or one.keys() != many.keys():
            continue
        alone, together = ([row.speed(row.ours) for row in by.values()] for by in (one, many))
        gains = [one[size].ours / many[size].ours for size in one]
        figures = geometric_mean(alone), min(alone), geometric_mean(together), geometric_mean(gains)
        peers = ", ".join(dict.fromkeys(row.best_peer for row in one.values()))
        lines.append([name, peers, *map(ratio_text, figures)])
    return markdown(lines)


def markdown(lines: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines)]
    return "".join(
        "| " + " | ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]) + " |\n"
        for first, *rest in lines
    )


def tables(rows: list[Row], shows_peak: bool = False) -> str:
    counts = sorted({row.threads for row in rows})
    return "\n".join(table([r for r in rows if r.threads == n], shows_peak) for n in counts)


def update_page(page: Path, rows: list[Row]) -> None:
    """Rewrites what stands between `<!-- bench: GROUP -->` and `<!-- end -->`. The group `all`
    stands for the summary."""

    def section(match: re.Match) -> str:
        group = [row for row in rows if row.kernel.group == match[1]]
        text = summary(rows) if match[1] == "all" and rows else tables(group)
        return f"<!-- bench: {match[1]} -->\n{text}<!-- end -->"

    pattern = re.compile(r"<!-- bench: (.*?) -->.*?<!-- end -->", re.DOTALL)
    page.write_text(pattern.sub(section, page.read_text()))
