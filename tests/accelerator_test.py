#!/usr/bin/env python3
"""The example accelerator's results, speed and cycle model, and SME's support routines."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parent
EXAMPLE = TESTS.parent / "examples/accelerator"
TOOL = os.environ.get("LOOPWRIGHT", TESTS.parent / "build/bin/loopwright")
STRICT = ["-Wall", "-Wextra", "-Wshadow", "-Werror"]
SANITIZE = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


def output(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True)


class Accelerator(unittest.TestCase):
    def test_kernels_are_right_and_keep_the_array_busy(self) -> None:
        text = output("env", "ASAN_OPTIONS=detect_leaks=0", EXAMPLE / "run", *STRICT, *SANITIZE)
        runs = re.findall(r"(.*): right, \d+ cycles, (\d+) configurations, (.*)% busy", text)
        self.assertEqual(len(runs), 9, text)
        self.assertEqual(max(int(writes) for _, writes, _ in runs), 4)
        busy = {name: float(share) for name, _, share in runs}
        self.assertGreaterEqual(busy["matmul 512 x 512 x 512"], 90)
        self.assertGreaterEqual(busy["conv 16 x 64, 64 to 256 channels, 3 x 3"], 90)

    def test_library_tells_the_truth(self) -> None:
        self.assertRegex(output(TOOL, "hwcheck", EXAMPLE), "12 passed under emulation .* 0 not run")

    def test_planted_mistakes_are_caught(self) -> None:
        mistakes = {
            "load1": ("load<bytes, stride1>", "load<bytes, stride0>"),
            "multiply": ("a[i][k] * b[k][j]", "a[i][k] * b[j][k]"),
            "clear_sums": ("clear_sums({0}, {1}, {2})", "clear_sums({0}, {1}, 16)"),
            "store_narrow": ("lw::need(shift, bits);", ""),
        }
        with tempfile.TemporaryDirectory() as folder:
            library = shutil.copytree(EXAMPLE, Path(folder) / "device") / "library.h"
            text = library.read_text()
            for right, wrong in mistakes.values():
                self.assertIn(right, text)
                text = text.replace(right, wrong)
            library.write_text(text)
            done = subprocess.run([TOOL, "hwcheck", library.parent], capture_output=True, text=True)
        self.assertEqual(done.returncode, 1)
        for name in mistakes:
            self.assertRegex(done.stdout, rf"(?mi)^{name}: failed")
        self.assertRegex(done.stdout, r"(?m)^load0: passed")

    def test_simulator_follows_its_model(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            sources = [TESTS / "accelerator_timing.c", EXAMPLE / "simulator.c"]
            output("cc", *STRICT, f"-I{EXAMPLE}", *sources, "-o", f"{folder}/timing")
            lines = output(f"{folder}/timing").splitlines()
        issue, memory, array, configure = 4, 100, 32, 20
        load, product, wide = 16 + memory, 16 + array, 64 + memory
        self.assertEqual(
            {name: int(cycles) for name, cycles in map(str.split, lines)},
            {
                "loads": issue + 10 * 16 + memory,
                "thin_products": issue + 10 * 16 + array,
                "independent": issue + load,
                "dependent": issue + load + product + wide,
                "overwrite": issue + 16 + load,
                "configured": issue + load + configure + load,
                "same_memory": issue + 2 * wide,
                "other_memory": 2 * issue + wide,
            },
        )


class SmeRoutines(unittest.TestCase):
    def test_a_callers_tiles_survive_a_callee_that_uses_its_own(self) -> None:
        machine = ["--target=aarch64-linux-gnu", "-march=armv8-a+sme", "-static", "-fuse-ld=lld"]
        sources = [TESTS / "sme_lazy_save.c", TESTS.parent / "hwlib/sme/abi.c"]
        with tempfile.TemporaryDirectory() as folder:
            output("clang-19", *machine, *STRICT, *sources, "-o", f"{folder}/save")
            for size in (32, 64):
                cpu = f"max,sme-default-vector-length={size}"
                text = output("qemu-aarch64", "-cpu", cpu, f"{folder}/save")
                self.assertEqual(text, f"{size * size} of {size * size} bytes kept\n")


if __name__ == "__main__":
    unittest.main()
