#!/usr/bin/env python3
"""One output for several targets: it builds everywhere, and each machine runs its own version."""

import json
import os
import platform
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOL = os.environ.get("LOOPWRIGHT", ROOT / "build/bin/loopwright")
# GCC 12 warns of its own AVX-512 header.
STRICT = ["-O1", "-ffp-contract=off", "-Wall", "-Wextra", "-Wshadow", "-Werror", "-Wno-init-self"]
TARGETS = "avx512,avx2,sve,neon,rvv"

# Valid as C and as C++: with guards and without, a result, an outer sum, and heap scratch.
KERNELS = """\
void axpy(int n, float a, const float* x, float* y) {
  for (int i = 0; i < n; ++i) y[i] += a * x[i];
}
int total(int n, const int* x, int* y) {
  int sum = y[0];
  for (int i = 0; i < n; ++i) sum += x[i];
  y[0] = sum;
  return sum;
}
void halve(int n, float* y) {
  for (int i = 0; i < n; ++i) y[i] *= 0.5f;
}
float staged(int n, const float* x, float* y) {
  for (int i = 0; i < n; ++i) y[i] = x[i] * x[i];
  return n > 0 ? y[0] : 0;
}
"""
SCHEDULE = """\
kernel("axpy"):vectorize("i")
local k = kernel("total")
k:vectorize("i")
-- The regions differ between targets.
if target.name == "avx2" then k:bind("y[_] = _", "sum") end
kernel("halve"):vectorize("i")
k = kernel("staged")
k:stage("i", "x")
k:vectorize("i")
"""
MAIN = """\
#include <stdio.h>
int main(void) {
  float x[80], y[80];
  int u[80], v[1] = {3};
  for (int n = 0; n < 80; ++n) x[n] = 0.3f * (float)n, y[n] = 1, u[n] = 7 * n - 100;
  for (int n = -1; n < 79; n += 4) {
    axpy(n, 0.7f, x, y);
    halve(n, y);
    axpy(n, 0.1f, x, x + 1);
    printf("%d %a %a\\n", total(n, u, v), x[78], y[n < 1 ? 0 : n - 1]);
    printf("%a\\n", staged(n, x, y));
    printf("%a\\n", y[n < 1 ? 0 : n - 1]);
  }
  return 0;
}
"""


@unittest.skipUnless(
    platform.machine() == "x86_64"
    and all(map(shutil.which, ["qemu-aarch64", "aarch64-linux-gnu-gcc", "riscv64-linux-gnu-gcc"])),
    "needs x86-64, qemu-user and the cross compilers")
class SeveralTargets(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, text in (("k.c", KERNELS), ("k.cpp", KERNELS), ("k.lua", SCHEDULE)):
            (self.folder / name).write_text(text)

    def call(self, *command: object, code: int = 0) -> subprocess.CompletedProcess:
        done = subprocess.run(list(map(str, command)), cwd=self.folder, text=True,
                              capture_output=True, check=False)
        self.assertEqual(done.returncode, code, done.stderr)
        return done

    def build(self, text: str, suffix: str, *compiler: str) -> None:
        """Each version's function says that it ran."""
        marked = re.sub(r"(lw_axpy\d_(\w+)\([^{;]*\{)", r'\1 fputs("\2 ", stderr);', text)
        (self.folder / f"main{suffix}").write_text("#include <stdio.h>\n" + marked + MAIN)
        self.call(*compiler, *STRICT, f"main{suffix}", "-o", "main")

    def expect(self, version: str, wanted: str, *launcher: str) -> None:
        done = self.call(*launcher, "./main")
        self.assertEqual(done.stdout, wanted)
        self.assertEqual(set(done.stderr.split()), set(version.split()))

    def test_each_machine_runs_its_version(self) -> None:
        self.build(KERNELS, ".c", "gcc")
        wanted = self.call("./main").stdout
        text = self.call(TOOL, "apply", "k.c", "-s", "k.lua", "-t", TARGETS, "--trace", "t.lua").stdout
        self.assertEqual(self.call(TOOL, "apply", "k.c", "-s", "t.lua", "-t", TARGETS).stdout, text)
        self.assertIn("flags:    -ffp-contract=off\n", text)

        self.build(text, ".c", "gcc")
        self.expect("avx2", wanted, "qemu-x86_64", "-cpu", "max")
        self.expect("", wanted, "qemu-x86_64", "-cpu", "Nehalem")
        if "avx512vl" in Path("/proc/cpuinfo").read_text():
            self.expect("avx512", wanted)
        self.build(text, ".c", "gcc", "-DLW_HAS_AVX512=0", "-DLW_HAS_AVX2=0")
        self.expect("", wanted)

        self.build(text, ".c", "aarch64-linux-gnu-gcc", "-static")
        for size, version in ((16, "sve128"), (48, "sve256"), (256, "sve512")):
            self.expect(version, wanted, "qemu-aarch64", "-cpu", f"max,sve-default-vector-length={size}")
        self.expect("", wanted, "qemu-aarch64", "-cpu", "cortex-a53")
        self.assertIn("vmulq_f32", text)

        self.build(text, ".c", "clang-19", "--target=riscv64-linux-gnu", "-static", "-fuse-ld=lld")
        self.expect("rvv256", wanted, "qemu-riscv64", "-cpu", "rv64,v=true,vext_spec=v1.0,vlen=256")
        self.expect("", wanted, "qemu-riscv64", "-cpu", "rv64")

    def test_one_length_falls_back_on_shorter_vectors(self) -> None:
        self.build(KERNELS, ".c", "gcc")
        wanted = self.call("./main").stdout
        text = self.call(TOOL, "apply", "k.c", "-s", "k.lua", "-t", "sve@256").stdout
        self.build(text, ".c", "aarch64-linux-gnu-gcc", "-static", "-march=armv8.2-a+sve")
        self.expect("", wanted, "qemu-aarch64", "-cpu", "max,sve-default-vector-length=16")

    def test_cpp_builds_with_both_compilers(self) -> None:
        targets = "amx,avx512+vnni,sse,neon+dotprod"
        (self.folder / "k.lua").write_text(f'if target.name ~= "amx" then\n{SCHEDULE}end\n')
        text = self.call(TOOL, "apply", "k.cpp", "-s", "k.lua", "-t", targets).stdout
        (self.folder / "out.cpp").write_text(text)
        for compiler in (["g++"], ["clang++-19"], ["aarch64-linux-gnu-g++"],
                         ["clang++-19", "--target=aarch64-linux-gnu"], ["riscv64-linux-gnu-g++"]):
            self.call(*compiler, *STRICT, "-c", "out.cpp")

    def test_verify_reaches_each_target(self) -> None:
        (self.folder / "k.lua").write_text(SCHEDULE.splitlines()[0])
        done = self.call(TOOL, "verify", "k.c", "-s", "k.lua", "-t", "avx2,sse,neon", "--json")
        reports = json.loads(done.stdout)["kernels"]
        self.assertEqual([report["target"] for report in reports], ["avx2", "sse", "neon"])
        self.assertTrue(all(report["fast_path"] > 0 for report in reports))

    def test_outer_scalars(self) -> None:
        """Two are in clauses, and one may have no value."""
        source = """\
enum { kChunk = 2 };
int rows(int n, int scales, float* y, int team) {
  float gain;
  int sum = 5;
  if (scales) gain = y[0]++;
  y[1] = sum;
#pragma omp parallel for reduction(+ : sum) schedule(static, 2) num_threads(team)
  for (int t = 0; t < n; ++t) {
    for (int i = 0; i < 8; ++i)
      if (scales) y[8 * t + i] *= gain;
    sum += t;
  }
  return sum;
}
int main(void) {
  float y[80] = {0};
  return rows(10, 0, y, 2) + (int)y[0];
}
"""
        (self.folder / "k.lua").write_text('kernel("rows"):vectorize("i")')
        apply = (TOOL, "apply", "k.c", "-s", "k.lua", "-t", "avx2,sse", "--", "-fopenmp")
        (self.folder / "k.c").write_text(source)
        text = self.call(*apply).stdout
        self.assertIn("&gain", text)
        (self.folder / "out.c").write_text(text)
        self.call("gcc", "-O2", "-fopenmp", "out.c", "-o", "main")
        self.call("./main", code=50)
        self.call("clang-19", "-fopenmp", "-c", "out.c")
        for old, new in (("static, 2", "static, kChunk"), ("int sum", "register int sum")):
            (self.folder / "k.c").write_text(source.replace(old, new))
            self.assertIn("a function for each target", self.call(*apply, code=1).stderr)

    def test_targets_that_read_other_branches(self) -> None:
        (self.folder / "k.c").write_text(
            "void f(int n, int* y) {\n  for (int i = 0; i < n; ++i) {\n#ifdef __CHAR_UNSIGNED__\n"
            "    y[i] = 1;\n#else\n    y[i] = 2;\n#endif\n  }\n}\n")
        (self.folder / "k.lua").write_text('kernel("f"):vectorize("i")')
        done = self.call(TOOL, "apply", "k.c", "-s", "k.lua", "-t", "neon,avx2", code=1)
        self.assertIn("read this code differently", done.stderr)

    def test_mistakes(self) -> None:
        def message(targets: str, code: int) -> str:
            return self.call(TOOL, "apply", "k.c", "-s", "k.lua", "-t", targets, code=code).stderr

        self.assertIn("given twice", message("avx2,avx2", 2))
        self.assertIn("there is no target ''", message("avx2,", 2))
        self.assertRegex(message("avx2,scalar", 1),
                         """(?s)for the target 'scalar'.*== "scalar" then return end""")
        self.assertIn("cannot be one of several", message("rvv+zvfh@128,avx2", 1))


if __name__ == "__main__":
    unittest.main()
