#!/usr/bin/env python3
"""The emulation of CUDA, and the commands for GPUs: emulator_test.py CLASS."""

import os
import re
import shlex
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


if __name__ == "__main__":
    unittest.main()
