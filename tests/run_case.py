#!/usr/bin/env python3
"""Runs end-to-end cases: run_case.py [--update] FILE_OR_FOLDER...

The tool is $LOOPWRIGHT, or build/bin/loopwright. A case is a comment and `--- NAME` sections:

  verdict       accept: exit 0, the text changes, the results do not
                keep:   exit 0, the same bytes
                refuse: exit 1, as unsafe rather than unsupported or undecided
                unsupported: exit 1, as unsupported
                error:  exit 2, with a message
                safe:   exit 1 for any reason, or exit 0 with the same results
  target        for -t; avx2 unless given. A folder under examples/ is found in the repository
  flags         compiler flags for the kernel, if it needs any
  kernel.cpp    or kernel.c
  schedule.lua  any other section with a dot in its name is written beside it
  main.cpp      the body of main(), using cases/case.h; a C kernel is declared in `declare`.
                Without it, `loopwright verify` compares the two versions, more slowly.
                For a target that needs an emulator or a simulator, it is given to `--driver`.
  contains      patterns that the output without its comments (or the message) must match
  lacks         patterns that it must not
  keeps         patterns that the output with its comments must match
  expected      the exact output or message. --update rewrites it once all else has passed.

A changed output must also compile without warnings, and its trace must replay to the same bytes.
CUDA runs under the emulation, and is compiled by nvcc where that is installed.
"""

import argparse
import difflib
import json
import os
import platform
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
TOOL = os.path.abspath(os.environ.get("LOOPWRIGHT", ROOT / "build/bin/loopwright"))
EXIT_CODES = {"accept": {0}, "keep": {0}, "refuse": {1}, "unsupported": {1}, "error": {2},
              "safe": {0, 1}}
PLAIN_SECTIONS = {"verdict", "target", "flags", "declare", "contains", "lacks", "keeps", "expected"}
SKIPPED = 77  # CTest's SKIP_RETURN_CODE

INCLUDES = [f"-I{ROOT}/include", f"-I{ROOT}/tests/cases"]
# Hand-tuned kernels use these without saying so.
SOURCE_FLAGS = ["-mavx2", "-mfma"] if platform.machine() == "x86_64" else []
SANITIZE = ["-O1", "-ffp-contract=off", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
STRICT = ["-O2", "-Wall", "-Wextra", "-Werror"]
# Most cases compile the same text as on the last run.
LAUNCHER = ["ccache"] if shutil.which("ccache") else []
ENVIRONMENT = {
    **os.environ,
    "OMP_NUM_THREADS": "3",
    "OMP_WAIT_POLICY": "passive",
    "ASAN_OPTIONS": "detect_leaks=0:malloc_fill_byte=255:max_malloc_fill_size=1073741824",
}


class Failure(Exception):
    pass


class NeedsHardware(Exception):
    pass


def difference(wanted: str, got: str, names: tuple[str, str]) -> str:
    lines = difflib.unified_diff(wanted.splitlines(True), got.splitlines(True), *names)
    return "".join(list(lines)[:60])


class Case:
    def __init__(self, path: Path, folder: Path) -> None:
        self.path = path
        self.folder = folder
        self.environment = ENVIRONMENT
        self.parts = re.split(r"^--- (\S+)\n", path.read_bytes().decode(), flags=re.M)
        self.sections = dict(zip(self.parts[1::2], self.parts[2::2]))
        for name, text in self.sections.items():
            if "." in name:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(text.encode())
            elif name not in PLAIN_SECTIONS:
                raise Failure(f"unknown section '{name}'")
        self.verdict = self.sections.get("verdict", "").strip()
        if self.verdict not in EXIT_CODES:
            raise Failure(f"the verdict must be one of {', '.join(EXIT_CODES)}")
        self.is_c = "kernel.c" in self.sections
        self.kernel = "kernel.c" if self.is_c else "kernel.cpp"
        self.output = self.kernel.replace("kernel", "out")
        self.flags = shlex.split(self.sections.get("flags", ""))

    def call(self, command: list[str]) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(
                command, cwd=self.folder, env=self.environment, capture_output=True, timeout=300
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise Failure(str(error)) from error

    def must(self, command: list[str]) -> str:
        done = self.call(command)
        if done.returncode == -signal.SIGILL:
            raise NeedsHardware
        if done.returncode:
            log = "\n".join(done.stderr.decode(errors="replace").splitlines()[:30])
            raise Failure(f"{shlex.join(command)} exited {done.returncode}:\n{log}")
        return done.stdout.decode()

    def tool(self, command: str, script: str, *options: str) -> list[str]:
        target = self.sections.get("target", "avx2").strip()
        target = str(ROOT / target) if target.startswith("examples/") else target
        job = [self.kernel, "-s", script, "-t", target]
        return [TOOL, command, *job, *options, "--", *SOURCE_FLAGS, *self.flags]

    def compile(self, compiler: str, source: str, flags: list[str]) -> str:
        language = ["-xc", "-std=gnu17"] if source.endswith(".c") else ["-std=c++20"]
        built = f"{source}.o"
        arguments = [*language, *INCLUDES, *self.flags, *flags, "-c", source, "-o", built]
        self.must([*LAUNCHER, compiler, *arguments])
        return built

    def write_driver(self, source: str) -> None:
        head = f'#include "{source}"'
        if self.is_c:
            head = f'extern "C" {{\n{self.sections["declare"]}}}'
        (self.folder / "driver.cpp").write_bytes(
            f'{head}\n#include "case.h"\nint main() {{\n{self.sections["main.cpp"]}}}\n'.encode()
        )

    def results(self, source: str, flags: list[str]) -> str:
        """Builds `source` with the case's main under sanitizers, and returns what it prints."""
        flags = [*SANITIZE, *SOURCE_FLAGS, *flags]
        self.write_driver(source)
        objects = [self.compile("g++", "driver.cpp", flags)]
        if self.is_c:
            objects.append(self.compile("gcc", source, flags))
        linker = ["-fuse-ld=mold"] if shutil.which("mold") else []
        self.must(["g++", *self.flags, *flags, *linker, *objects, "-o", "driver"])
        return self.must(["./driver"])

    def compilers(self, library: dict[str, Any]) -> list[list[str]]:
        """Each that can build for the target, with the flags that choose the machine."""
        gcc, clang = ("gcc", "clang-19") if self.is_c else ("g++", "clang++-19")
        found = [[gcc], [clang]]
        if library["architecture"] not in ("", platform.machine()):
            triple = f"{library['architecture']}-linux-gnu"
            found = [[f"{triple}-{gcc}"], [clang, f"--target={triple}"]]
        return found[1:] if library["compiler"] == "clang" else found

    def check_cuda(self, needed_flags: list[str]) -> None:
        if shutil.which("nvcc"):
            flags = ["-std=c++20", "-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Werror"]
            flags += [*INCLUDES, *needed_flags, *(f for f in self.flags if f[:2] in ("-D", "-I"))]
            self.must(["nvcc", *flags, "-x", "cu", "-c", self.output, "-o", "out.o"])
        self.environment = {**self.environment, "NVCC": ""}
        if "main.cpp" not in self.sections:
            self.must(self.tool("verify", "schedule.lua"))
            return
        self.write_driver(self.kernel)
        self.must([*self.tool("verify", "schedule.lua", "--driver", "driver.cpp"), *INCLUDES])

    def check_behaviour(self, needed_flags: list[str], library: dict[str, Any]) -> None:
        needed_flags = [*needed_flags, f"-I{library['folder']}"]
        if "-fmad=false" in needed_flags:
            self.check_cuda(needed_flags)
            return
        is_native = library["architecture"] in ("", platform.machine())
        uses_intrinsics = is_native and "intrin.h" in self.sections[self.kernel]
        strict = [*STRICT, *needed_flags, *(SOURCE_FLAGS if uses_intrinsics else [])]
        for compiler, *machine in self.compilers(library):
            self.compile(compiler, self.output, [*machine, *strict])
        if "main.cpp" not in self.sections:
            self.must(self.tool("verify", "schedule.lua"))
            return
        if library["sources"] or not library["runs_here"]:
            self.write_driver(self.kernel)
            self.must([*self.tool("verify", "schedule.lua", "--driver", "driver.cpp"), *INCLUDES])
            return
        before = self.results(self.kernel, [])
        after = self.results(self.output, needed_flags)
        if not before:
            raise Failure("main.cpp prints nothing, so it compares nothing")
        if before != after:
            raise Failure("WRONG RESULTS\n" + difference(before, after, ("original", "scheduled")))

    def check_output(self, summary: str) -> str:
        text = (self.folder / self.output).read_bytes().decode()
        changed = text != self.sections[self.kernel]
        if self.verdict != "safe" and changed != (self.verdict == "accept"):
            raise Failure("the file changed" if changed else "the file did not change")
        replayed = self.must(self.tool("apply", "trace.lua"))
        if replayed != text:
            raise Failure("the trace differs\n" + difference(text, replayed, ("output", "replay")))
        if changed:
            data = json.loads(summary)
            self.check_behaviour(data["flags"], data["library"])
        return text

    def check_refusal(self, message: str) -> str:
        wrote = any((self.folder / name).exists() for name in (self.output, "trace.lua"))
        if wrote or not message.strip():
            raise Failure("a failed run must say why and write nothing")
        if self.verdict == "refuse" and re.search(r"\[(unsupported|undecided)\]", message):
            raise Failure(f"refused for the wrong reason:\n{message}")
        if self.verdict == "unsupported" and "[unsupported]" not in message:
            raise Failure(f"refused for the wrong reason:\n{message}")
        return message.replace(f"{ROOT}/", "")

    def check_patterns(self, text: str, is_code: bool) -> None:
        code = re.sub(r"//[^\r\n]*|/\*.*?\*/", "", text, flags=re.S) if is_code else text
        for section, subject in (("contains", code), ("lacks", code), ("keeps", text)):
            for pattern in self.sections.get(section, "").splitlines():
                found = re.search(pattern, subject) is not None
                if found == (section == "lacks"):
                    raise Failure(f"{'contains' if found else 'lacks'} /{pattern}/:\n{text}")

    def check_expected(self, text: str, update: bool) -> None:
        text = text if text.endswith("\n") else text + "\n"
        expected = self.sections.get("expected", text)
        if expected == text:
            return
        if not update:
            raise Failure(
                f"not as expected; if this is right: tests/run_case.py --update {self.path}\n"
                + difference(expected, text, ("expected", "actual"))
            )
        sections = {**self.sections, "expected": text}
        body = "".join(f"--- {name}\n{contents}" for name, contents in sections.items())
        self.path.write_bytes((self.parts[0] + body).encode())

    def check(self, update: bool) -> None:
        options = ["-o", self.output, "--trace", "trace.lua", "--json"]
        done = self.call(self.tool("apply", "schedule.lua", *options))
        message = rendered(done.stderr.decode(errors="replace"))
        if done.returncode not in EXIT_CODES[self.verdict]:
            raise Failure(f"exit {done.returncode}, wanted {self.verdict}\n{message}")
        succeeded = done.returncode == 0
        text = self.check_output(done.stdout.decode()) if succeeded else self.check_refusal(message)
        if succeeded or self.verdict != "safe":
            self.check_patterns(text, is_code=succeeded)
        self.check_expected(text, update)


def rendered(errors: str) -> str:
    """What standard error would have held without --json."""
    lines = errors.split("\n")[:-1]
    if not lines or not lines[-1].startswith('{"error":'):
        return errors
    return "".join(line + "\n" for line in lines[:-1]) + json.loads(lines[-1])["error"]["rendered"]


def run(path: Path, update: bool) -> str:
    with tempfile.TemporaryDirectory() as folder:
        try:
            Case(path, Path(folder)).check(update)
        except Failure as failure:
            print(f"{path}: {failure}", flush=True)
            return "failed"
        except NeedsHardware:
            print(f"{path}: this processor cannot run it", flush=True)
            return "skipped"
    return "passed"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--update", action="store_true", help="rewrite `expected` sections")
    parser.add_argument("paths", nargs="+", type=Path)
    arguments = parser.parse_args()
    paths = [p for g in arguments.paths for p in (sorted(g.rglob("*.case")) if g.is_dir() else [g])]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(lambda path: run(path, arguments.update), paths))
    print(", ".join(f"{outcomes.count(word)} {word}" for word in ("passed", "failed", "skipped")))
    if "failed" in outcomes or not outcomes:
        return 1
    return 0 if "passed" in outcomes else SKIPPED


if __name__ == "__main__":
    sys.exit(main())
