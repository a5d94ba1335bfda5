"""Measured rows, and the files that keep them: one for each kernel."""

import json
from dataclasses import dataclass
from pathlib import Path

from .contenders import OURS
from .kernels import Kernel


@dataclass(frozen=True)
class Row:
    """One kernel at one size and number of threads. Times are in seconds a call."""

    kernel: Kernel
    size: str
    threads: int
    operations: float
    seconds: dict[str, float]
    roofs: dict[str, float]

    @property
    def ours(self) -> float | None:
        """The first compiler's time, never the better one's."""
        return next((self.seconds[name] for name in OURS if name in self.seconds), None)

    @property
    def best_peer(self) -> str | None:
        timed = [name for name in self.kernel.peers if name in self.seconds]
        return min(timed, key=self.seconds.get, default=None)

    def speed(self, seconds: float | None) -> float | None:
        """As a ratio to the best peer's."""
        return self.seconds[self.best_peer] / seconds if self.best_peer and seconds else None


def load(folder: Path, kernel: Kernel) -> list[Row]:
    file = folder / f"{kernel.name}.json"
    rows = json.loads(file.read_text())["rows"] if file.exists() else []
    return [Row(kernel, **row) for row in rows]


def save(folder: Path, kernel: Kernel, machine: str, about: dict, measured: list[dict]) -> None:
    """Keeps the file's rows for other sizes and thread counts, if they are from this machine."""
    file = folder / f"{kernel.name}.json"
    old = json.loads(file.read_text()) if file.exists() else {}
    kept = old["rows"] if old.get("machine") == machine else []
    rows = {(row["threads"], row["size"]): row for row in kept + measured}
    listed = [row for row in rows.values() if row["size"] in kernel.sizes]
    listed.sort(key=lambda row: (row["threads"], kernel.sizes.index(row["size"])))

    def rounded(row: dict) -> dict:
        return json.loads(json.dumps(row), parse_float=lambda text: float(f"{float(text):.5g}"))

    folder.mkdir(parents=True, exist_ok=True)
    file.write_text(
        f'{{"machine": {json.dumps(machine)},\n"contenders": {json.dumps(about, indent=1)},\n'
        + '"rows": [\n'
        + ",\n".join(json.dumps(rounded(row)) for row in listed)
        + "\n]}\n"
    )
