#!/usr/bin/env python3
"""Follows lessons of docs/tutorial as a reader would: tutorial_test.py [--show] PAGE...

  cpp, lua   A file, named by the comment in its first line.
  diff       An edit to the file named after '---'.
  console    Commands after '$ ', each with all that it prints; '...' stands for any text.
             A command must fail exactly if that has 'error:' or 'FAILED'.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from cli_test import TOOL

SHOWS = "--show" in sys.argv


def edit(folder: Path, lines: list[str]) -> None:
    path = folder / lines[0].removeprefix("--- ").strip()
    old, new = ("".join(line[1:] for line in lines[1:] if line[0] != mark) for mark in "+-")
    assert path.read_text().count(old) == 1, f"{path.name} does not have this once:\n{old}"
    path.write_text(path.read_text().replace(old, new))


def has_in_order(text: str, pieces: list[str]) -> bool:
    if len(pieces) == 1 or not text.startswith(pieces[0]):
        return [text] == pieces
    at = len(pieces[0])
    for piece in pieces[1:-1]:
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return text[at:].endswith(pieces[-1])


def run(folder: Path, command: str, shown: str) -> bool:
    path = os.pathsep.join([os.path.dirname(TOOL), os.environ["PATH"]])
    done = subprocess.run(
        command, shell=True, cwd=folder, env={**os.environ, "PATH": path}, text=True,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=600,
    )
    should_fail = "error:" in shown or "FAILED" in shown
    is_right = (done.returncode != 0) == should_fail and has_in_order(
        done.stdout, re.split(r"(?m)^\.\.\.\n|\.\.\.", shown)
    )
    if SHOWS or not is_right:
        print(f"$ {command}\n{done.stdout}[exit code {done.returncode}]")
    if not is_right:
        print(f"but the lesson shows:\n{shown}")
    return is_right


def follow(page: Path) -> bool:
    outcomes = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for language, text in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text()):
            lines = text.splitlines(keepends=True)
            if language in ("cpp", "lua"):
                path = folder / lines[0][3:].strip()
                path.parent.mkdir(exist_ok=True)
                path.write_text(text)
            elif language == "diff":
                edit(folder, lines)
            else:
                assert language == "console", f"a block of '{language}' would not be run"
                for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", text):
                    outcomes.append(run(folder, command, shown))
    return bool(outcomes) and all(outcomes)


if __name__ == "__main__":
    pages = [Path(word) for word in sys.argv[1:] if word != "--show"]
    sys.exit(__doc__ if not pages else not all([follow(page) for page in pages]))
