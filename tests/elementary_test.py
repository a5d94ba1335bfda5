#!/usr/bin/env python3
"""Measures vectorized exp, log, tanh and 1 / sqrt over the whole range of floats, and holds each
to the bound that its comment in the output states. Exits with 77 if no target can run here."""

import argparse
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parent
TOOL = os.environ.get("LOOPWRIGHT", f"{TESTS.parent}/build/bin/loopwright")
# The loop's value, and what the output's comment calls the function.
FUNCTIONS = {
    "exp": ("expf(x[i])", "exp"),
    "log": ("logf(x[i])", "log"),
    "tanh": ("tanhf(x[i])", "tanh"),
    "rsqrt": ("1.0f / sqrtf(x[i])", "1 / sqrt"),
}
X86 = {"sse": "sse4_2", "avx2": "avx2", "avx512": "avx512vl"}


def run(*command) -> str:
    return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True).stdout


def vectorized(target: str, compiler: str, folder: Path) -> dict[str, float]:
    """Builds TARGET.o, and returns the stated bounds."""
    source, script, output = (folder / f"{target}{end}" for end in ("_plain.c", ".lua", ".c"))
    source.write_text(
        "#include <math.h>\n"
        + "".join(
            f"void {name}_{target}(int n, const float* restrict x, float* restrict y) {{\n"
            f"  for (int i = 0; i < n; ++i) y[i] = {value};\n}}\n"
            for name, (value, _) in FUNCTIONS.items()
        )
    )
    steps = 'do local k = kernel("{}_{}"); k:allow("approximate"); k:vectorize("i") end\n'
    script.write_text("".join(steps.format(name, target) for name in FUNCTIONS))
    run(TOOL, "apply", source, "-s", script, "-t", target, "-o", output)
    text = output.read_text()
    flags = set(re.findall(r" (-[mf][\w.=+-]+)", text))
    run(compiler, "-O2", *flags, "-c", output, "-o", output.with_suffix(".o"))
    return {
        name: float(re.search(rf"/\* {called} to within (\S+) ulp", text)[1])
        for name, (_, called) in FUNCTIONS.items()
    }


def holds_bounds(targets: list[str], compiler: str, launcher: list[str], stride: int) -> bool:
    with tempfile.TemporaryDirectory() as path:
        folder = Path(path)
        bounds = [vectorized(target, compiler, folder) for target in targets]
        versions = {name: [f"{name}_{target}" for target in targets] for name in FUNCTIONS}
        lines = [f"void {one}(int, const float*, float*);" for v in versions.values() for one in v]
        rows = [f'{{"{name}", exact_{name}, {{{", ".join(v)}}}}}' for name, v in versions.items()]
        lines.append(f"static const Function kFunctions[] = {{{', '.join(rows)}}};\n")
        (folder / "versions.h").write_text("\n".join(lines))
        flags = ["-O3", "-fno-trapping-math", "-static" if launcher else "-march=native"]
        sources = [TESTS / "elementary_sweep.c", *folder.glob("*.o")]
        run(compiler, *flags, f"-I{folder}", *sources, "-lm", "-o", folder / "sweep")
        report = run(*launcher, folder / "sweep", stride).splitlines()

    passed = len(report) == len(FUNCTIONS)
    for name, *errors in map(str.split, report):
        for target, stated, error in zip(targets, bounds, map(float, errors), strict=True):
            is_within = error <= stated[name]
            verdict = "ok  " if is_within else "FAIL"
            print(f"{verdict} {name} on {target}: {error:.2f} ulp, of {stated[name]:g}")
            passed &= is_within
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--exhaustive", action="store_true", help="try every float, except under an emulator"
    )
    # Odd strides reach all patterns of the low bits.
    stride = 1 if parser.parse_args().exhaustive else 509
    passed = []
    if platform.machine() == "x86_64":
        features = Path("/proc/cpuinfo").read_text().split()
        targets = [target for target, feature in X86.items() if feature in features]
        passed.append(holds_bounds(targets, "gcc", [], stride))
    if platform.machine() == "aarch64":
        passed.append(holds_bounds(["neon"], "gcc", [], stride))
    elif shutil.which("aarch64-linux-gnu-gcc") and shutil.which("qemu-aarch64"):
        passed.append(holds_bounds(["neon"], "aarch64-linux-gnu-gcc", ["qemu-aarch64"], 8191))
    return 77 if not passed else 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
