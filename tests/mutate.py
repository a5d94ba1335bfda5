#!/usr/bin/env python3
"""Removes each legality check in turn, and sees that some test then fails.

A check is a call of `require` or `unsupported` in rewrites/, or a verdict that checker/ makes.
Copies of those sources are built once, into a tool that ignores the check named in its environment.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import run_case

ROOT = run_case.ROOT
BUILD = ROOT / "build"
MUTANTS = BUILD / "mutants"
MOST_CASES_A_CHECK = 4

# Checks that no input can make refuse while the code before them is right.
UNREACHABLE = [
    ("rewrites/rewrite.cpp", "opaque->reason"),  # The front end refuses what it cannot read.
    ("rewrites/primitives/reorder.cpp", "{after, ir::negation(before)}"),  # Bounds only narrow.
]

NOT_A_DEFINITION = r"(?<![\w:.>])(?<!void )(?<!Verdict )"
UNSUPPORTED = re.compile(NOT_A_DEFINITION + r"(\w+\.)?unsupported\(")
REQUIRE = re.compile(NOT_A_DEFINITION + r"(\w+\.)?require\(")
VERDICT = re.compile(NOT_A_DEFINITION + r"(refuted|never|holds|holds_at|covered|initialised)\(")
TOKEN = re.compile(r'R"\(.*?\)"|"(\\.|[^"\\])*"|\'(\\.|[^\'\\])*\'|//[^\n]*|[][(){},]', re.S)


def end_of_argument(text: str, start: int) -> int:
    """The first comma or closing bracket, from `start`, that is in no bracket of its own."""
    depth = 0
    for token in TOKEN.finditer(text, start):
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        if depth < 0 or (depth == 0 and token[0] == ","):
            return token.start()
    raise ValueError("brackets do not balance")


def end_of_call(text: str, start: int) -> int:
    while text[end := end_of_argument(text, start)] == ",":
        start = end + 1
    return end + 1


def insertions(path: str, text: str) -> Iterator[tuple[str, list[tuple[int, str]]]]:
    """Each check's site, and the text to insert for it."""

    def site(match: re.Match[str]) -> str:
        line = text.count("\n", 0, match.start()) + 1
        return f"{path}:{line}"

    def wrapped(match: re.Match[str], start: int, end: int) -> list[tuple[int, str]]:
        return [(start, f'mutant::unless_removed("{site(match)}", '), (end, ")")]

    if path.startswith("rewrites/"):
        for match in UNSUPPORTED.finditer(text):
            yield site(match), [(match.start(), f'mutant::is_removed("{site(match)}") ? void() : ')]
        for match in REQUIRE.finditer(text):
            yield site(match), wrapped(match, match.end(), end_of_argument(text, match.end()))
    elif path != "checker/verdict.cpp":
        for match in VERDICT.finditer(text):
            yield site(match), wrapped(match, match.start(), end_of_call(text, match.end()))


def build_copy(entry: dict[str, str]) -> tuple[list[str], Path | None]:
    """The checks in one source, and the object file of its copy."""
    path = Path(entry["file"]).relative_to(ROOT)
    text = (ROOT / path).read_text()
    checks = list(insertions(str(path), text))
    if not checks:
        return [], None
    for position, added in sorted((edit for _, edits in checks for edit in edits), reverse=True):
        text = text[:position] + added + text[position:]
    copy = MUTANTS / path
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_text(f'#include "tests/mutant.h"\n{text}')
    words = shlex.split(entry["command"])
    built = copy.with_suffix(".o")
    command = [*words[: words.index("-o")], "-O0", "-w", "-o", built, "-c", copy]
    subprocess.run([*run_case.LAUNCHER, *command], cwd=BUILD, check=True)
    return [site for site, _ in checks], built


def link(program: str, objects: list[Path]) -> None:
    """Objects that come first take the place of those in the libraries."""
    listing = ["ninja", "-t", "commands", "-s", f"bin/{program}"]
    words = shlex.split(subprocess.check_output(listing, cwd=BUILD, text=True).split("&&")[1])
    words[words.index("-o") + 1] = str(MUTANTS / program)
    subprocess.run([words[0], *objects, *words[1:]], cwd=BUILD, check=True)


def build_tool(pool: ThreadPoolExecutor) -> list[str]:
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    folders = (f"{ROOT}/rewrites/", f"{ROOT}/checker/")
    copies = list(pool.map(build_copy, [e for e in entries if e["file"].startswith(folders)]))
    objects = [built for _, built in copies if built]
    run_case.TOOL = str(MUTANTS / "loopwright")
    link("loopwright", objects)
    link("lw_checker_tests", [built for built in objects if built.parent.name == "checker"])
    return sorted({site for sites, _ in copies for site in sites})


def refusals(path: Path) -> dict[str, tuple[bool, int]]:
    """For each check that refuses in a case: whether the case went on, and how far from last."""
    with tempfile.TemporaryDirectory() as folder:
        case = run_case.Case(path, Path(folder))
        done = case.call(case.tool("apply", "schedule.lua"))
    sites = re.findall(r"^refusing at (\S+)$", done.stderr.decode(errors="replace"), re.M)
    return {site: (done.returncode == 0, len(sites) - n) for n, site in enumerate(sites)}


def fails_without(site: str, path: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        case = run_case.Case(path, Path(folder))
        case.environment = {**run_case.ENVIRONMENT, "LW_REMOVED_CHECK": site}
        try:
            case.check(update=False)
        except run_case.Failure:
            return True
        except run_case.NeedsHardware:
            pass
    return False


def unit_test_fails_without(site: str) -> bool:
    command = [MUTANTS / "lw_checker_tests", "[refusals]"]
    environment = {**run_case.ENVIRONMENT, "LW_REMOVED_CHECK": site}
    return subprocess.run(command, env=environment, capture_output=True).returncode != 0


def is_unreachable(site: str) -> bool:
    path, line = site.split(":")
    text = (ROOT / path).read_text().splitlines()[int(line) - 1]
    return any(path == listed and code in text for listed, code in UNREACHABLE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("prefixes", nargs="*", default=[""], help="only the checks in these paths")
    arguments = parser.parse_args()
    cases = sorted((ROOT / "tests/cases").rglob("*.case"))
    with ThreadPoolExecutor(arguments.jobs) as pool:
        sites = [site for site in build_tool(pool) if site.startswith(tuple(arguments.prefixes))]
        met = dict(zip(cases, pool.map(refusals, cases)))

        def is_noticed(site: str) -> bool:
            ranked = sorted((ranks[site], path) for path, ranks in met.items() if site in ranks)
            for is_accepted in (False, True):
                paths = [path for rank, path in ranked if rank[0] == is_accepted]
                if any(fails_without(site, path) for path in paths[:MOST_CASES_A_CHECK]):
                    return True
            if site.startswith("checker/") and unit_test_fails_without(site):
                return True
            why = "no case fails without this check" if ranked else "this check refuses in no case"
            print(f"{site}: {why}", flush=True)
            return False

        reachable = [site for site in sites if not is_unreachable(site)]
        noticed = sum(pool.map(is_noticed, reachable))
    print(f"a test fails without {noticed} of {len(reachable)} checks")
    print(f"no input reaches {len(sites) - len(reachable)} more")
    return 0 if noticed == len(reachable) else 1


if __name__ == "__main__":
    sys.exit(main())
