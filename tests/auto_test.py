#!/usr/bin/env python3
"""`loopwright auto`: what each rule writes, that it runs right, and how the command fails."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOL = os.environ.get("LOOPWRIGHT", f"{ROOT}/build/bin/loopwright")


class AutoTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        shutil.copy(ROOT / "tests/auto/kernels.c", self.folder)

    def run_tool(self, *arguments, code=0):
        done = subprocess.run([TOOL, *arguments], capture_output=True, text=True, cwd=self.folder)
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done

    def auto(self, kernel, *more, target="avx2", code=0):
        return self.run_tool("auto", "kernels.c", "-k", kernel, "-t", target, *more, code=code)

    def apply(self, script, target="avx2"):
        (self.folder / "s.lua").write_text(script)
        return self.run_tool("apply", "kernels.c", "-s", "s.lua", "-t", target).stdout


class Rules(AutoTest):
    STEPS = {
        "two_hops": "reorder pack register_tile parallelize",
        "smooth_columns": "privatize reorder vectorize",
        "substitute": "block pack register_tile",
        "relax": "skew reorder",
        "diffuse": "time_tile vectorize",
        "gradient": "fuse_tiles parallelize",
        "slant": "fuse_stages vectorize prefetch_rows parallelize",
        "closure": "cut cut vectorize vectorize",
        "best_split": "to_min_max block vectorize",
        "two_passes": "fuse vectorize specialize parallelize",
    }

    def test_each_rule_applies_and_keeps_the_bits(self):
        scripts = []
        for kernel, steps in self.STEPS.items():
            script = self.auto(kernel).stdout
            self.assertRegex(script, "(?s)" + ".*".join(f"k:{step}\\(" for step in steps.split()))
            self.assertNotIn("k:allow", script)
            self.assertLessEqual(max(map(len, script.splitlines())), 100, script)
            self.assertLessEqual(script.count("\n"), 40, script)
            scripts.append(f"do\n{script}end\n")
        (self.folder / "all.lua").write_text("".join(scripts))
        self.run_tool("verify", "kernels.c", "-s", "all.lua", "-t", "avx2")

    def test_small_sizes_get_no_tiles_or_threads(self):
        script = self.auto("diffuse", "--size", "n=500", "--size", "steps=4").stdout
        self.assertIn("k:vectorize", script)
        self.assertNotRegex(script, "time_tile|parallelize")

    def test_loads_that_straddle_lines_take_half_vectors(self):
        script = self.auto("diffuse", "--size", "n=2000", target="avx512").stdout
        self.assertIn("lanes = 8", script)
        self.assertIn("_mm256_add_ps", self.apply(script, "avx512"))

    def test_another_target(self):
        script = self.auto("smooth_columns", target="neon").stdout
        self.assertIn("vld1q_f32", self.apply(script, "neon"))

    def test_choices_default_to_the_plain_script(self):
        plain = self.auto("smooth_columns").stdout
        self.assertEqual(self.auto("smooth_columns").stdout, plain)
        choices = self.auto("smooth_columns", "--choices").stdout
        output = self.apply(plain)
        self.assertEqual(self.apply(choices), output)
        self.assertRegex(choices, r'choose\("nest1", \{ 1, 2')
        self.assertNotEqual(self.apply("prefer({ nest1 = 2 })\n" + choices), output)
        names = re.findall(r'= choose\("(.*?)"', choices)
        self.assertEqual(len(names), len(set(names)))

    def test_a_dear_stage_is_not_computed_twice(self):
        self.assertIn("k:fuse_stages", self.auto("dear_gradient").stdout)

    def test_choices_offer_both_tiles_and_a_ring(self):
        choices = self.auto("gradient", "--choices").stdout
        self.assertRegex(choices, r'(?s)choose\("stages".*k:fuse_tiles.*\nelse\n.*k:fuse_stages')
        tiled = self.apply(self.auto("gradient").stdout)
        self.assertEqual(self.apply(choices), tiled)
        for other in ("stages = 2", '["stages.rows1"] = 3'):
            self.assertNotEqual(self.apply(f"prefer({{ {other} }})\n{choices}"), tiled)
        names = re.findall(r'= choose\("(.*?)"', choices)
        self.assertEqual(len(names), len(set(names)))


class Advice(AutoTest):
    def result(self, kernel, *more):
        return json.loads(self.auto(kernel, "--json", *more).stdout)

    def test_a_sum_needs_reassociate(self):
        result = self.result("total")
        self.assertEqual((result["changed"], result["would_pay"]), (False, ["reassociate"]))
        result = self.result("total", "--allow", "reassociate")
        self.assertEqual((result["changed"], result["would_pay"]), (True, []))
        self.assertIn("_mm256_add_ps", self.apply(result["script"]))

    def test_an_exponential_needs_approximate(self):
        self.assertIn("'--allow approximate' would pay", self.auto("decay").stderr)

    def test_what_cannot_be_helped_is_left_alone(self):
        for kernel in ("prefix_sum", "look_up"):
            done = self.auto(kernel)
            self.assertIn("found nothing", done.stderr)
            self.assertEqual(self.apply(done.stdout), (self.folder / "kernels.c").read_text())


class Usage(AutoTest):
    def test_mistakes_leave_the_files_alone(self):
        script = self.folder / "s.lua"
        script.write_text("-- mine\n")
        for kernel, more, target, code, message in (
            ("missing", [], "avx2", 2, "missing"),
            ("total", ["--size", "m=4"], "avx2", 2, "no scalar parameter 'm'"),
            ("total", ["--size", "n"], "avx2", 2, "NAME=NUMBER"),
            ("total", ["--allow", "haste"], "avx2", 2, "haste"),
            ("total", [], "avx2,neon", 2, "one target"),
            ("total", [], "sm80", 1, "GPU"),
        ):
            done = self.auto(kernel, *more, "-o", "s.lua", target=target, code=code)
            self.assertIn(message, done.stderr)
            self.assertNotIn("<auto>", done.stderr)
            self.assertEqual(script.read_text(), "-- mine\n")
        self.assertIn("overwrite the source", self.auto("total", "-o", "kernels.c", code=2).stderr)

    def test_extreme_sizes(self):
        for size in ("0", "-5", "1e300"):
            self.auto("relax", "--size", f"h={size}", "--size", f"w={size}", "-o", "s.lua")
            self.assertIn('kernel("relax")', (self.folder / "s.lua").read_text())


if __name__ == "__main__":
    unittest.main()
