#!/usr/bin/env python3
"""Each folder uses only the folders below it, and each outside library has one user."""

import re
import unittest
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

USES: dict[str, list[str]] = {
    "support": [],
    "ir": ["support"],
    "frontend": ["ir"],
    "checker": ["ir"],
    "rewrites": ["checker"],
    "backends": ["checker"],
    "engine": ["frontend", "rewrites", "backends"],
    "runner": ["ir"],
    "emulator": [],
    "api": ["engine"],
    "tuner": ["engine", "runner"],
    "mcp": ["tuner"],
    "cli": ["mcp"],
}

# The first pattern that matches a header says who may include it.
LIBRARIES: list[tuple[str, set[str]]] = [
    (r"clang/Format/", {"backends"}),
    (r"clang/Tooling/Core/|llvm/", {"frontend", "backends"}),
    (r"clang(-c)?/", {"frontend"}),
    (r"z3", {"checker"}),
    (r"(lua5\.4/)?(lua|lauxlib|lualib)\.h", {"engine"}),
    (r"sqlite3|xgboost/", {"tuner"}),
    (r"CLI/", {"cli"}),
    (r"spawn\.h|sys/wait\.h", {"runner"}),
]

STARTS_A_PROCESS = r"(?<![\w.>])(v?fork|system|popen|exec[lv]p?e?|posix_spawnp?)\("
NAMES_AN_INTRINSIC = r"\b_mm\d*_\w+|\b__m(128|256|512)"


def reachable(folder: str) -> set[str]:
    return {folder}.union(*(reachable(used) for used in USES[folder]))


def code_lines() -> Iterator[tuple[str, str, str]]:
    """The folder, the place and the text of every line, without comments."""
    for folder in USES:
        for path in sorted((ROOT / folder).rglob("*")):
            if path.suffix in (".h", ".cpp", ".c"):
                for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
                    yield folder, f"{path.relative_to(ROOT)}:{number}", line.split("//")[0]


def may_include(folder: str, header: str, quoted: bool) -> bool:
    for pattern, users in LIBRARIES:
        if re.match(pattern, header) and not quoted:
            return folder in users
    top = header.split("/")[0]
    # The stand-ins for CUDA's headers include one another as CUDA's do.
    is_ours = top in USES or (quoted and folder != "emulator")
    return top in reachable(folder) or not is_ours


class IncludeGraph(unittest.TestCase):
    def test_every_component_is_listed(self) -> None:
        built = ROOT.glob("*/CMakeLists.txt")
        components = {path.parent.name for path in built if "lw_component(" in path.read_text()}
        self.assertLessEqual(components, set(USES))

    def test_includes(self) -> None:
        wrong = [
            f"{place}: {line}"
            for folder, place, line in code_lines()
            if (match := re.match(r'\s*#\s*include\s*([<"])([^>"]+)', line))
            and not may_include(folder, match[2], quoted=match[1] == '"')
        ]
        self.assertEqual(wrong, [])

    def test_only_the_runner_starts_processes(self) -> None:
        wrong = [
            place
            for folder, place, line in code_lines()
            # The emulator is no part of the tool.
            if folder not in ("runner", "emulator") and re.search(STARTS_A_PROCESS, line)
        ]
        self.assertEqual(wrong, [])

    def test_the_core_names_no_intrinsic(self) -> None:
        wrong = [place for _, place, line in code_lines() if re.search(NAMES_AN_INTRINSIC, line)]
        self.assertEqual(wrong, [])


if __name__ == "__main__":
    unittest.main()
