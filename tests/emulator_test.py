#!/usr/bin/env python3
"""The emulation of CUDA, and the commands for GPUs: emulator_test.py CLASS."""

import os
import re
import subprocess
import unittest
from unittest import mock

from cli_test import ROOT, TOOL, ToolTest

SOURCES = ROOT / "tests/emulator"


def place(file: str, text: str) -> str:
    """How a report names the line that holds the text."""
    lines = (SOURCES / file).read_text().splitlines()
    return f"{file}:{next(n for n, line in enumerate(lines, 1) if text in line)}"


class Programs(ToolTest):
    def build(self, file: str, architecture: str) -> None:
        self.run_tool("emulate", "--", f"-arch={architecture}", str(SOURCES / file), "-o", "program")

    def expect(self, argument: str, pattern: str, code: int) -> None:
        with self.subTest(argument):
            done = subprocess.run(
                ["./program", argument], cwd=self.folder, capture_output=True, text=True, timeout=60
            )
            self.assertRegex(done.stdout + done.stderr, re.compile(pattern, re.S))
            self.assertEqual(done.returncode, code)

    def test_threads(self) -> None:
        self.build("threads.cu", "sm_80")
        for scenario, output in {
            "rotate": "2 3 1",
            "in_warp": "1 0 62",
            "in_half": "32 33 31",
            "total": "18528 1 63",
            "neighbouring_bytes": "0 0 63",
            "poisoned": "-?nan -?nan 63",
            "copy": "133 137 63",
        }.items():
            self.expect(scenario, f"^{output}\n$", 0)
        writes, reads = (place("threads.cu", f"// {verb} the tile") for verb in ("writes", "reads"))
        for scenario, report in {
            "read_early": f"race on shared.*thread 0 of block 0 read it at {reads}.*thread 1 .*{writes}",
            "write_early": f"race on shared.*read it at {reads}.*writes it at {writes}.*no barrier",
            "small_tile": f"out of bounds: 4 bytes at byte 252 of 252 of shared.*thread 63 .*{writes}",
            "large_tile": "takes 50000 bytes of shared memory",
            "across_warps": "race on shared",
            "across_halves": "race on shared",
            "beyond_bounds": "more than the 64 threads",
            "no_blocks": "a grid of 0 by 1 by 1",
            "same_in_each_block": "race on global.*of block 0 wrote.*of block 1 writes",
            "read_beside_atomic": "race on global.*updated it.*thread 5 of block 0 reads",
            "past_the_end": "at byte 1024 of an allocation of 1024.*thread 31",
            "misaligned": "not aligned",
            "early_exit": "deadlock.*thread 0 .*waits for a barrier.*thread 40 .*has exited",
            "two_barriers": "divergent barrier",
            "unknown": "cannot run the PTX 'sin.approx.f32 %0, %0': it is not emulated",
            "too_new": "needs sm_90",
            "copy_pending": "race on shared.*a cp.async of thread.*asynchronous",
            "copy_of_another": "race on shared.*a cp.async of thread 1 ",
            "host_pointer": "memory that is not the device's",
            "device_pointer": "the host touches global memory",
        }.items():
            self.expect(scenario, f"^EMULATION ERROR: [^\n]*{report}", 1)
        with mock.patch.dict(os.environ, CUDA_VISIBLE_DEVICES=""):
            self.expect("rotate", "^no GPU\n$", 0)

    def test_tensor_memory_accelerator_and_warp_groups(self) -> None:
        self.build("hopper.cu", "sm_90a")
        self.expect("0", "^512 right\n$", 0)
        reports = [
            "a bulk load of block 0 wrote it.*a wgmma of warp",
            "a bulk load of block 0 wrote it.*a wgmma of warp",
            "deadlock.*waits for an mbarrier",
            "no fence.proxy.async",
            "no wgmma.fence",
            "registers of a wgmma that has not been awaited",
            "race on shared.*wgmma of warp [123]",
        ]
        for mistake, report in enumerate(reports, 1):
            self.expect(str(mistake), report, 1)

    def test_bad_input(self) -> None:
        self.write("bad.cu", "__global__ void f() { asm(; }\n__shared__")
        self.fails("expected -o PROGRAM", "emulate", "--", "bad.cu")
        self.fails("'no.cu': No such file", "emulate", "--", "no.cu", "-o", "program")
        self.fails("bad.cu:1", "emulate", "--", "bad.cu", "-o", "program")


REVERSE = """\
#include "scale.h"

void reverse(int n, const float* __restrict x, float* __restrict y) {
  for (int b = 0; b < n; ++b) {
    float tile[64];
    for (int i = 0; i < 64; ++i) tile[i] = kScale * x[b * 64 + i];
    for (int j = 0; j < 64; ++j) y[b * 64 + j] = tile[63 - j];
  }
}
"""
ON_GPU = """\
local k = kernel("reverse")
k:distribute("b", "blocks")
k:set_memory("tile", "shared")
k:distribute("i", "threads")
k:distribute("j", "threads")
"""
JOB = ("k.cpp", "-s", "s.lua", "-t", "sm80")
STAND_IN = f"{TOOL} emulate --"


class GpuTest(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("k.cpp", REVERSE)
        self.write("scale.h", "constexpr float kScale = 3;\n")
        self.write("s.lua", ON_GPU)
        self.enterContext(mock.patch.dict(os.environ, NVCC=""))

    def run_folder(self, name: str, *arguments: str, code: int = 0) -> str:
        done = subprocess.run(
            ["sh", f"{name}/run", *arguments], cwd=self.folder, env={**os.environ, "NVCC": STAND_IN},
            capture_output=True, text=True, timeout=600,
        )
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done.stdout


class Edited(GpuTest):
    def verify(self, old: str, new: str, code: int = 1) -> str:
        output = self.run_tool("apply", *JOB).stdout
        self.assertIn(old, output)
        self.write("out.cu", output.replace(old, new))
        return self.run_tool("verify", *JOB, "--edited", "out.cu", code=code).stderr

    def test_a_deleted_barrier_is_a_race(self) -> None:
        error = self.verify("__syncthreads();", "")
        self.assertRegex(error, r"has a race on shared memory.*\[race\]")
        self.assertRegex(error, r"thread 31 of block 0 read it at out.cu:(\d+)[\s|]+\1 \| y\[.*tile\[")
        self.assertRegex(error, r"thread 32 of block 0 writes it at out.cu:(\d+)[\s|]+\1 \| tile\[")

    def test_the_fallback_is_checked(self) -> None:
        error = self.verify("tile[63 - j];\n    }", "tile[j];\n    }")
        self.assertRegex(error, "(?s)a different result.*CUDA_VISIBLE_DEVICES=")

    def test_a_gpu_path_that_never_runs_fails(self) -> None:
        self.assertIn("never ran", self.verify("lw_has_gpu(80)", "false"))

    def test_bad_input(self) -> None:
        self.fails("'no.cu': No such file", "verify", *JOB, "--edited", "no.cu")
        self.fails("cannot time 'sm80' here(?s:.*)--export", "bench", *JOB, code=1)
        self.fails("neither empty nor an earlier export", "bench", *JOB, "--export", ".")
        self.fails("a target that is a GPU", "hwcheck", "scalar", "--export", "out")
        self.write("s.lua", 'kernel("reverse"):split("b", 2)')
        self.fails("on a GPU", "verify", *JOB, "--export", "out")


class Elsewhere(GpuTest):
    """The emulation plays nvcc and the GPU."""

    def test_verify_exports_a_folder_that_judges(self) -> None:
        report = self.data("verify", *JOB, "--export", "out")["kernels"][0]
        self.assertEqual([machine["kind"] for machine in report["machines"]], ["emulation"])
        self.assertGreater(report["fallbacks"], 0)
        os.remove(self.folder / "scale.h")
        self.assertEqual(self.run_folder("out"), f"{report['inputs']} passed, 0 failed\n")
        self.write("out/include/scale.h", "constexpr float kScale = 5;\n")
        self.write("out/program.cu", self.read("out/program.cu").replace("tile[63 - ", "tile[63 - 0 * "))
        self.assertRegex(self.run_folder("out", code=1), r"FAILED: reverse with n = 1, .*: y\[\d+\] is")

    def test_bench_times_each_entry(self) -> None:
        os.environ["NVCC"] = STAND_IN
        report = self.data("bench", *JOB, "--size", "n=50", "--launcher", "env")["kernels"][0]
        for part in ("original", "scheduled", "host_entry"):
            self.assertGreater(report[part]["seconds"], 0)


PLANTED = r"""
#include "%s/hwlib/sm80/library.h"
constexpr lw::instruction wrong_order{
    tiles::load<mma_left_f16, &shared, 16, 16>,
    {.form = "lw_ldmatrix({0}, lw_matrix_row<false, false>({1}, {2}, 0))",
     .helper = ldmatrix_left_f16.about.helper, .team = lw::team::warp}};
constexpr lw::instruction wrong_alignment{
    copied::piece<float, 8>, {.form = "*(float4*){0} = *(const float4*){1}"}};
constexpr lw::instruction wrong_wait{
    copied::wait, {.form = "(__syncthreads(), {0})", .team = lw::team::block, .synchronizes = true,
                   .waits = &cp_async}};
"""


class Planted(GpuTest):
    def test_hwcheck_finds_wrong_forms(self) -> None:
        (self.folder / "planted").mkdir()
        self.write("planted/library.h", PLANTED % ROOT)
        report = self.run_tool("hwcheck", "./planted", "--only", "wrong|mma_sync_f16", code=1).stdout
        self.assertIn("mma_sync_f16: passed under emulation", report)
        self.assertRegex(report, "wrong_order: FAILED: .* but the description gives")
        self.assertRegex(report, "wrong_alignment: FAILED: .*\n.*not aligned")
        self.assertRegex(report, "wrong_wait: FAILED: .*\n.*a race on shared")

    def test_hwcheck_exports_a_folder(self) -> None:
        self.run_tool("hwcheck", "sm90", "--only", "tma_load_f16|warp_sum_f32", "--export", "out")
        self.assertEqual(self.run_folder("out"), "2 passed, 0 failed\n")


class Harness(GpuTest):
    def test_the_benchmark_runs_from_its_folder(self) -> None:
        command = [ROOT / "bench/gpu", "-t", "sm80", "rowsum", "--export", self.folder / "out"]
        subprocess.run(command, check=True, capture_output=True)
        self.assertRegex(self.run_folder("out", "--small"), r"rowsum 2 4096: .* of the copy bandwidth")


if __name__ == "__main__":
    unittest.main()
