#!/usr/bin/env python3
"""The printed CUDA under the emulation, and the static report on kernels with known answers."""

import os
import shutil
import subprocess
import unittest
from typing import Any
from unittest import mock

from cli_test import ROOT, ToolTest

HAS_NVCC = shutil.which("nvcc") is not None


class Entries(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        sources = ROOT / "tests/cuda"
        job = (str(sources / "kernels.cpp"), "-s", str(sources / "kernels.lua"), "-t", "sm80")
        flags = self.data("apply", *job, "-o", "kernels.cu")["flags"]
        self.assertIn("-fmad=false", flags)
        self.build = [*flags, "-std=c++20", f"-I{self.folder}", f"-I{ROOT / 'include'}"]
        self.build += [str(sources / "main.cu"), "-o", str(self.folder / "main")]

    def succeeds(self, *command: str, **environment: str) -> None:
        done = subprocess.run(
            command, env={**os.environ, **environment}, capture_output=True, text=True, timeout=600
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_emulated(self) -> None:
        self.run_tool("emulate", "--", *self.build)
        main = str(self.folder / "main")
        self.succeeds(main, "gpu", CUDA_VISIBLE_DEVICES="0")
        self.succeeds(main, "none", CUDA_VISIBLE_DEVICES="")
        self.succeeds(main, "starved", CUDA_VISIBLE_DEVICES="0", LOOPWRIGHT_GPU_ALLOCATIONS="1")

    @unittest.skipUnless(HAS_NVCC, "needs nvcc")
    def test_builds_without_warnings_and_falls_back(self) -> None:
        warnings = ("-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Wshadow,-Werror")
        self.succeeds("nvcc", *warnings, *self.build)
        self.succeeds(str(self.folder / "main"), "none", CUDA_VISIBLE_DEVICES="")


TRANSPOSE = """\
#include <loopwright.h>

void transpose(int tiles, int rounds, const {type}* __restrict x, {type}* __restrict y) {{
  lw::assume(rounds >= 0);
  for (int b = 0; b < tiles; ++b) {{
    {type} tile[32][{pitch}];
    for (int r = 0; r < rounds; ++r) {{
      for (int i = 0; i < 32; ++i)
        for (int j = 0; j < 32; ++j) tile[i][j] = x[b * 1024 + i * 32 + j + {shift}];
      for (int i = 0; i < 32; ++i)
        for (int j = 0; j < 32; ++j) y[(b * 1024 + i * 32 + j) * {step}] = tile[j][i];
    }}
  }}
}}
"""
ON_WARPS = """\
local k = kernel("transpose")
k:distribute("b", "blocks")
k:set_memory("tile", "{memory}")
for _, loop in ipairs(k:find_all("i")) do k:distribute(loop, "warps") end
for _, loop in ipairs(k:find_all("j")) do k:distribute(loop, "lanes") end
"""
JOB = ("report", "k.cpp", "-s", "s.lua", "-t", "sm80")


class Report(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.enterContext(mock.patch.dict(os.environ, NVCC=""))

    def transpose(self, *options: str, memory: str = "shared", **choices: Any) -> Any:
        usual = {"type": "float", "pitch": 32, "shift": 0, "step": 1}
        self.write("k.cpp", TRANSPOSE.format(**{**usual, **choices}))
        self.write("s.lua", ON_WARPS.format(memory=memory))
        (kernel,) = self.data(*JOB, *options)["kernels"]
        return kernel

    def column(self, kernel: Any, field: str) -> list[Any]:
        return [access[field] for access in kernel["accesses"] if field in access]

    def test_a_walk_down_a_column(self) -> None:
        kernel = self.transpose("--size", "tiles=100000", "--size", "rounds=3")
        self.assertEqual(self.column(kernel, "conflict_ways"), [1, 32])
        self.assertEqual(self.column(kernel, "sectors_per_request"), [4, 4])
        self.assertEqual(self.column(kernel, "requests"), [100000 * 3 * 32] * 4)
        self.assertEqual(kernel["global_read_bytes"], 100000 * 3 * 4096)
        self.assertEqual((kernel["main_loop"], kernel["main_loop_conflict_ways"]), ("r", 32))
        self.assertEqual((kernel["blocks"], kernel["threads"]), (100000, 1024))
        self.assertEqual((kernel["shared_bytes"], kernel["registers"]), (4096, None))
        self.assertEqual(kernel["occupancy"], {"blocks": 2, "share": 1, "limit": "threads"})
        self.assertRegex(self.run_tool(*JOB).stdout, r"\* shared read .* 32-way .* tile\[j\]\[i\]")

    def test_padding_and_swizzles(self) -> None:
        for choices, ways in (
            ({"pitch": 33}, 1),
            ({"pitch": 34}, 2),
            ({"type": "double"}, 16),
            ({"type": "double", "pitch": 33}, 1),
            ({"type": "short"}, 16),
            # Eight rows' pieces lie apart, and a warp reads four times as many.
            ({"memory": "shared_swizzled128"}, 4),
            ({"memory": "shared_swizzled32"}, 16),
        ):
            with self.subTest(**choices):
                self.assertEqual(self.column(self.transpose(**choices), "conflict_ways"), [1, ways])

    def test_shifted_and_strided(self) -> None:
        kernel = self.transpose(shift=1, step=8)
        self.assertEqual(self.column(kernel, "sectors_per_request"), [5, 32])

    def test_sizes(self) -> None:
        kernel = self.transpose("--size", "tiles=-1")
        self.assertEqual((kernel["launches"], kernel["accesses"]), (0, []))
        self.fails("no kernel has a scalar parameter 'n'", *JOB, "--size", "n=1")
        self.fails("do not satisfy 'rounds >= 0'", *JOB, "--size", "rounds=-1")
        self.fails("1.5", *JOB, "--size", "rounds=1.5")
        self.write("s.lua", 'kernel("transpose"):split("b", 2)')
        self.fails("nothing to report", *JOB)

    @unittest.skipUnless(HAS_NVCC, "needs nvcc")
    def test_registers(self) -> None:
        os.environ["NVCC"] = "nvcc"
        kernel = self.transpose()
        self.assertIn(kernel["registers"], range(4, 65))
        self.assertEqual((kernel["spill_store_bytes"], kernel["stack_bytes"]), (0, 0))


if __name__ == "__main__":
    unittest.main()
