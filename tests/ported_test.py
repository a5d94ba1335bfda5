#!/usr/bin/env python3
"""Lifts each kernel of examples/ported, ports it to two other targets, and verifies each port.

With --quick, only the first port of each kernel is run.
"""

import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOL = os.environ.get("LOOPWRIGHT", f"{ROOT}/build/bin/loopwright")
QUICK = "--quick" in sys.argv


class PortedTest(unittest.TestCase):
    file = kernel = ""
    has_verified = False

    def output(self, command: str, target: str, *more: str) -> str:
        source = ROOT / "examples/ported" / self.file
        done = subprocess.run([TOOL, command, source, "-k", self.kernel, "-t", target, *more],
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn("stays scalar", done.stderr)
        return done.stdout

    def check_lifted(self, target: str, loops: int, *patterns: str) -> None:
        text = self.output("lift", target)
        self.assertEqual(len(re.findall(r"\bfor \(", text)), loops, text)
        for pattern in patterns:
            self.assertRegex(text, pattern)

    def check_port(self, target: str, instruction: str, least: int) -> None:
        text = self.output("port", target, *([] if QUICK and self.has_verified else ["--verify"]))
        self.has_verified = True
        self.assertGreaterEqual(text.count(instruction), least, text)


class Blur(PortedTest):
    file, kernel = "blur_sse.cpp", "blur"

    def test(self) -> None:
        self.check_lifted("sse", 2, r"x < width", r'k:vectorize\("x"')
        self.check_port("avx2", "_mm256_add_epi16", 8)
        self.check_port("neon", "vaddq_u16", 8)


class Gemm(PortedTest):
    file, kernel = "gemm_avx2.cpp", "gemm_kernel"

    def test(self) -> None:
        self.check_lifted("avx2", 7, r"float sum\[6\]\[16\]", r"k < depth", r"hint = 4")
        self.check_port("avx512", "_mm512_fmadd_ps", 12)
        self.check_port("neon", "vfmaq_f32", 48)


class Dot(PortedTest):
    file, kernel = "dot_neon.cpp", "dot"

    def test(self) -> None:
        self.check_lifted("neon+dotprod", 1, r"i < .*n", r"vectors = 4")
        self.check_port("avx2", "_mm256_madd_epi16", 4)
        self.check_port("sse", "_mm_madd_epi16", 4)


if __name__ == "__main__":
    unittest.main(argv=[word for word in sys.argv if word != "--quick"])
