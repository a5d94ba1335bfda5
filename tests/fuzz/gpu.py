#!/usr/bin/env python3
"""Schedules random kernels for a GPU, and runs the accepted ones beside their originals.

The emulation ends a run at the first race. A failure leaves its kernel and schedule in a folder.
"""

import argparse
import collections
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from gpu_kernels import SPAN, generate

ROOT = Path(__file__).resolve().parents[2]
TOOL = os.environ.get("LOOPWRIGHT", f"{ROOT}/build/bin/loopwright")
BATCH = 25  # kernels in one program

# Every header comes first, so that none lands in a kernel's namespace.
DRIVER = """\
#include <cuda_runtime.h>
#include <loopwright.h>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <type_traits>

using Kernel = void(int, int, const int*, int*);

void compare(Kernel* original, Kernel* scheduled, bool (*used_gpu)(), bool may_overlap) {
  for (const int n : {-1, 1, 2, 5}) {
    for (int in_place = 0; in_place <= may_overlap; ++in_place) {
      int x[2 * %(span)d], y[2][2 * %(span)d];
      for (int i = 0; i < 2 * %(span)d; ++i) x[i] = std::rand() %% 4096, y[0][i] = y[1][i] = std::rand() %% 4096;
      original(2, n, in_place ? y[0] : x, y[0]);
      scheduled(2, n, in_place ? y[1] : x, y[1]);
      if (std::memcmp(y[0], y[1], sizeof x) == 0 && (in_place || n < 0 || used_gpu())) continue;
      std::printf("with n = %%d%%s: %%s\\n", n, in_place ? ", in place" : "", used_gpu() ? "wrong" : "no GPU");
      std::exit(1);
    }
  }
}
%(kernels)s
int main(int, char** arguments) {
  const int seed = std::atoi(arguments[1]);
%(calls)s}
"""


def run(folder: Path, *command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=1200)


def run_batch(folder: Path, seeds: range, target: str, counts: collections.Counter[str]) -> None:
    def fail(what: object, done: subprocess.CompletedProcess[str]) -> None:
        counts["failed"] += 1
        print(f"FAIL {folder}/{what}\n{(done.stdout + done.stderr)[:2000]}", flush=True)

    accepted, kernels, calls = [], "", ""
    for seed in seeds:
        kernel, schedule, may_overlap = generate(seed)
        (folder / f"{seed}.cpp").write_text(kernel)
        (folder / f"{seed}.lua").write_text(schedule)
        done = run(folder, TOOL, "apply", f"{seed}.cpp", "-s", f"{seed}.lua", "-t", target, "-o", f"{seed}.cu")
        if done.returncode == 1:
            counts["refused " + "".join(re.findall(r"\[\w+\]$", done.stderr, re.M)[:1])] += 1
        elif done.returncode:
            fail(f"{seed}.cpp", done)
        elif "<<<" in (folder / f"{seed}.cu").read_text():
            accepted.append(seed)
            kernels += f'namespace original{seed} {{\n#include "{seed}.cpp"\n}}\n'
            kernels += f'namespace scheduled{seed} {{\n#include "{seed}.cu"\n}}\n'
            calls += f"  if (seed == {seed})\n    compare(original{seed}::f, scheduled{seed}::f, "
            calls += f"scheduled{seed}::f_used_gpu, {int(may_overlap)});\n"
    (folder / "main.cu").write_text(DRIVER % {"span": SPAN, "kernels": kernels, "calls": calls})
    flags = (f"-arch=sm_{target[2:]}", f"-I{ROOT}/include")
    done = run(folder, TOOL, "emulate", "--", *flags, "main.cu", "-o", "main")
    if done.returncode:
        return fail("main.cu", done)
    for seed in accepted:
        counts["compared"] += 1
        if (done := run(folder, "./main", str(seed))).returncode:
            fail(f"{seed}.cu", done)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first kernel")
    parser.add_argument("--count", type=int, default=500, help="how many kernels")
    parser.add_argument("-t", "--target", choices=("sm80", "sm90"), default="sm80")
    options = parser.parse_args()
    counts: collections.Counter[str] = collections.Counter()
    end = options.seed + options.count
    for first in range(options.seed, end, BATCH):
        failures = counts["failed"]
        folder = Path(tempfile.mkdtemp(prefix="lw-gpu-fuzz-"))
        run_batch(folder, range(first, min(first + BATCH, end)), options.target, counts)
        if counts["failed"] == failures:
            shutil.rmtree(folder)
        print(", ".join(f"{count} {what}" for what, count in sorted(counts.items())), flush=True)
    return 0 if counts["compared"] and not counts["failed"] else 1


if __name__ == "__main__":
    sys.exit(main())
