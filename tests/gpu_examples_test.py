#!/usr/bin/env python3
"""Checks each examples/NAME/gpu.lua on sm80 and sm90, without a GPU.

It must verify under the emulation, with every branch of the output reached. nvcc must compile it
without warnings or spills, and to the expected instructions. A product's main loop must have no bank
conflicts. Where nvcc is missing, a full run fails and --quick does the rest.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
TOOL = os.environ.get("LOOPWRIGHT", f"{ROOT}/build/bin/loopwright")
TARGETS = ("sm80", "sm90")
HAS_NVCC = shutil.which("nvcc") is not None

# Patterns that the PTX of each function's first kernel must match.
INSTRUCTIONS = {
    ("hgemm", "sm80"): (r"mma\.sync", r"ldmatrix", r"cp\.async\.cg"),
    ("hgemm", "sm90"): (r"wgmma\.mma_async", r"cp\.async\.bulk\.tensor"),
    **{("gelu", target): (r"ld\.global(\.nc)?\.v4", r"st\.global\.v4") for target in TARGETS},
    **{("rowsum", target): (r"shfl\.sync", r"ld\.global(\.nc)?\.v4") for target in TARGETS},
    **{("softmax", target): (r"shfl\.sync",) for target in TARGETS},
}
PRODUCTS = ("hgemm", "sgemm")

# What --quick verifies, and what it only compiles and reports on.
QUICK_VERIFIED = (("blur", "sm80"),)
QUICK_COMPILED = (("hgemm", "sm80"), ("hgemm", "sm90"))


class Failure(Exception):
    pass


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, env={**os.environ, "NVCC": ""}, capture_output=True, text=True)
    if done.returncode:
        raise Failure(done.stdout + done.stderr)
    return done


def tool(command: str, name: str, target: str) -> Any:
    folder = ROOT / "examples" / name
    job = (folder / f"{name}.cpp", "-s", folder / "gpu.lua", "-t", target)
    return json.loads(run(TOOL, command, *job, "--json").stdout)


def verify(name: str, target: str) -> str:
    kernels = tool("verify", name, target)["kernels"]
    for kernel in kernels:
        if kernel["branches_reached"] < kernel["branches"]:
            raise Failure(f"only {kernel['branches_reached']} of {kernel['branches']} branches ran")
    return f"{sum(kernel['inputs'] for kernel in kernels)} inputs"


def compile_with_nvcc(name: str, target: str) -> str:
    output = tool("apply", name, target)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "out.cu")
        source.write_text(output["output"])
        flags = [*output["flags"], "-std=c++20", f"-I{ROOT}/include", "-Werror=all-warnings"]
        flags += ["-cubin", "-Xptxas=-v", "--keep", f"--keep-dir={folder}"]
        log = run("nvcc", *flags, source, "-o", Path(folder, "out.cubin")).stderr
        ptx = next(Path(folder).glob("*.ptx")).read_text()
    frames = re.findall(r"(\d+) bytes (?:stack frame|spill stores|spill loads)", log)
    # ptxas says so if it must wait after each wgmma.
    if set(frames) != {"0"} or "Performance Loss" in log:
        raise Failure(log)
    firsts = [entry for entry in ptx.split(".entry ")[1:] if "_kernel1" in entry.split("(")[0]]
    for pattern in INSTRUCTIONS.get((name, target), ()):
        if not firsts or not all(re.search(pattern, entry) for entry in firsts):
            raise Failure(f"the PTX lacks /{pattern}/")
    return f"at most {max(map(int, re.findall(r'Used ([0-9]+) registers', log)))} registers"


def report(name: str, target: str) -> str:
    launched = [kernel for kernel in tool("report", name, target)["kernels"] if kernel["launches"]]
    ways = {kernel["main_loop_conflict_ways"] for kernel in launched}
    if ways != {1}:
        raise Failure(f"the main loops have bank conflicts: {ways}")
    return "no bank conflicts"


def passes(name: str, target: str, verifies: bool) -> bool:
    checks = [verify] * verifies + [compile_with_nvcc] * HAS_NVCC + [report] * (name in PRODUCTS)
    start = time.monotonic()
    try:
        found = ", ".join(check(name, target) for check in checks)
    except Failure as failure:
        print(f"FAIL {name} on {target}\n{failure}", flush=True)
        return False
    print(f"ok   {name} on {target}: {found} ({time.monotonic() - start:.0f} s)", flush=True)
    return True


def main() -> int:
    known = sorted(script.parent.name for script in ROOT.glob("examples/*/gpu.lua"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: {', '.join(known)}")
    parser.add_argument("-t", "--target", action="append", choices=TARGETS, help="default: both")
    parser.add_argument("--quick", action="store_true", help="check only a selection")
    options = parser.parse_args()
    for name in set(options.names) - set(known):
        parser.error(f"there is no example '{name}' for GPUs")

    if options.quick:
        jobs = [(*pair, pair in QUICK_VERIFIED) for pair in QUICK_VERIFIED + QUICK_COMPILED]
    else:
        jobs = [(n, t, True) for n in options.names or known for t in options.target or TARGETS]
    passed = [passes(*job) for job in jobs]
    if not HAS_NVCC:
        print("nvcc is not on the PATH, so nothing was compiled for a GPU")
    return 0 if all(passed) and (HAS_NVCC or options.quick) else 1


if __name__ == "__main__":
    sys.exit(main())
