#!/usr/bin/env python3
"""Verifies each examples/NAME/NAME.lua on the CPU targets, and checks that it stays short.

An example whose inputs cannot be invented has a driver.cpp beside it.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOL = os.environ.get("LOOPWRIGHT", f"{ROOT}/build/bin/loopwright")
TARGETS = ("avx2", "avx512", "neon")
MOST_LINES = 40
LONGER = {"camera": 80, "local_laplacian": 80}

# What --quick verifies, one pair a line.
QUICK = (
    ("attention", "avx2"),
    ("gelu", "avx512"),
    ("qgemm", "neon"),
    ("bfs", "avx2"),
    ("iamax", "neon"),
    ("blur", "neon"),
)


def is_short(script: Path) -> bool:
    lines, limit = len(script.read_text().splitlines()), LONGER.get(script.stem, MOST_LINES)
    if lines > limit:
        print(f"FAIL {script} has {lines} lines, and may have {limit}")
    return lines <= limit


def verifies(script: Path, target: str) -> bool:
    command = [TOOL, "verify", script.with_suffix(".cpp"), "-s", script, "-t", target]
    if (driver := script.with_name("driver.cpp")).exists():
        command += ["--driver", driver]
    start = time.monotonic()
    run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    verdict = "FAIL" if run.returncode else "ok  "
    print(f"{verdict} {script.stem} on {target} ({time.monotonic() - start:.0f} s)", flush=True)
    if run.returncode:
        print(run.stdout)
    return run.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all")
    parser.add_argument("-t", "--target", action="append", help=f"default: {', '.join(TARGETS)}")
    parser.add_argument("--quick", action="store_true", help="verify only a selection")
    options = parser.parse_args()

    found = sorted((ROOT / "examples").glob("*/*.lua"))
    scripts = {script.stem: script for script in found if script.stem == script.parent.name}
    names = options.names or scripts
    pairs = QUICK if options.quick else [(n, t) for n in names for t in options.target or TARGETS]
    for name, _ in pairs:
        if name not in scripts:
            parser.error(f"there is no example '{name}'; choose from {', '.join(scripts)}")
    passed = [is_short(scripts[name]) for name in names]
    passed += [verifies(scripts[name], target) for name, target in pairs]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
