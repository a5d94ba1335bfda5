"""The kernels to time: one file each in bench/kernels, whose first lines describe it."""

import re
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

FOLDER = Path("bench/kernels")


class BadUsage(Exception):
    """The command line or a kernel's file is wrong."""


class Failure(Exception):
    """A contender does not build, crashes or gives a wrong result."""


@dataclass(frozen=True)
class Kernel:
    name: str
    group: str
    example: str
    sizes: list[str]
    peers: list[str]  # The ratio is to the fastest of these.
    others: list[str]  # These are only shown.

    @property
    def file(self) -> Path:
        return FOLDER / f"{self.name}.cpp"

    @property
    def source(self) -> Path:
        return Path("examples", self.example, f"{self.example}.cpp")


def read(file: Path) -> Kernel:
    fields: dict[str, list[str]] = {}
    pattern = r"^// (group|example|sizes|peers|others): (.*)$"
    for key, value in re.findall(pattern, file.read_text(), re.MULTILINE):
        fields.setdefault(key, []).extend(value.split())
    for key in ("group", "sizes", "peers"):
        if not fields.get(key):
            raise BadUsage(f"{file} lacks a line '// {key}: ...'")
    return Kernel(
        name=file.stem,
        group=" ".join(fields["group"]),
        example=fields.get("example", [file.stem])[0],
        sizes=fields["sizes"],
        peers=fields["peers"],
        others=fields.get("others", []),
    )


def select(patterns: list[str]) -> list[Kernel]:
    """Those whose name or group matches a pattern; all, without any."""
    kernels = sorted(map(read, FOLDER.glob("*.cpp")), key=lambda k: (k.group, k.name))

    def matches(kernel: Kernel, pattern: str) -> bool:
        return fnmatch(kernel.name, pattern) or pattern.lower() in kernel.group.lower().split()

    for pattern in patterns:
        if not any(matches(kernel, pattern) for kernel in kernels):
            names = ", ".join(kernel.name for kernel in kernels)
            raise BadUsage(f"no kernel or group matches '{pattern}'; the kernels are {names}")
    return [k for k in kernels if not patterns or any(matches(k, p) for p in patterns)]
