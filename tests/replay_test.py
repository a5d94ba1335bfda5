#!/usr/bin/env python3
"""What a team's CI relies on: stale outputs, traces, edited kernels, SARIF, and `--watch`.

With SARIF_SCHEMA set to the path of OASIS's sarif-schema-2.1.0.json, each log is also validated
against it; that needs the module jsonschema.
"""

import json
import os
import re
import select
import shlex
import shutil
import subprocess
import unittest
from pathlib import Path

from cli_test import ROOT, TOOL, ToolTest

LAYER = """\
void layer(int m, int n, const float* __restrict x, const float* __restrict bias,
           float* __restrict y) {
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j) {
      float t = 2 * x[i * n + j];
      y[i * n + j] = t * t;
    }
}
"""
SCHEDULE = 'local k = kernel("layer")\nk:tile({ "i", "j" }, { 4, 32 })\nk:vectorize("ji")\n'
JOB = ("k.cpp", "-s", "s.lua", "-t", "avx2")


class Layer(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("k.cpp", LAYER)
        self.write("s.lua", SCHEDULE)


class Edits(Layer):
    def setUp(self):
        super().setUp()
        self.run_tool("apply", *JOB, "-o", "out.cpp", "--trace", "trace.lua")

    def test_a_stale_output_fails_with_the_diff_that_mends_it(self):
        self.write("k.cpp", re.sub(r"\bt\b", "twice", LAYER).replace("twice;", "twice + bias[j];"))
        before = self.snapshot()
        done = self.run_tool("apply", *JOB, "--check", "out.cpp", code=1)
        self.assertEqual(self.snapshot(), before)
        self.assertRegex(done.stderr, r"out\.cpp:\d+:\d+: error: .*\[stale\]")
        self.assertRegex(done.stdout, r"(?m)^\+.*_mm256_loadu_ps\(&bias")
        as_data = self.run_tool("apply", *JOB, "--check", "out.cpp", "--json", code=1)
        self.assertEqual(json.loads(as_data.stdout), {"diff": done.stdout})
        subprocess.run(["patch", "-sp0"], input=done.stdout, text=True, cwd=self.folder, check=True)
        self.run_tool("apply", *JOB, "--check", "out.cpp")
        self.assertIn("both versions agree", self.run_tool("verify", *JOB).stdout)

    def test_an_edit_that_breaks_the_schedule_names_the_step(self):
        self.write("k.cpp", re.sub(r"\bj\b", "col", LAYER))
        self.fails(r'(?s)s\.lua:2: error: there is no loop "j".*"col"', "apply", *JOB)
        self.write("k.cpp", LAYER.replace("j = 0", "j = 1").replace("t * t", "t + y[i * n + j - 1]"))
        self.fails(r"(?s)s\.lua:3: error: .*\[dependence\].*in 'vectorize', at its step '\w+'",
                   "apply", *JOB, code=1)

    def test_a_trace_of_an_edited_kernel_fails_at_its_line(self):
        self.write("k.cpp", re.sub(r"\bt\b", "twice", LAYER))
        self.fails(r"trace\.lua:\d+: error: there is no ", "apply", "k.cpp", "-s", "trace.lua", "-t", "avx2")

    def test_a_trace_replays_where_the_library_is_missing(self):
        tree = self.folder / "tree"
        shared = Path(TOOL).resolve().parent.parent / "share/loopwright"
        (tree / "share/loopwright").mkdir(parents=True)
        (tree / "bin").mkdir()
        for name in ("hwlib", "include"):
            (tree / "share/loopwright" / name).symlink_to(shared / name)
        tool = shutil.copy(TOOL, tree / "bin")

        def apply(script):
            return subprocess.run([tool, "apply", "k.cpp", "-s", script, "-t", "avx2"],
                                  cwd=self.folder, capture_output=True, text=True)

        self.assertEqual(apply("trace.lua").stdout, self.read("out.cpp"))
        self.assertIn("start.lua", apply("s.lua").stderr)

    def test_a_trace_of_another_format_is_refused(self):
        for number in ("2", "10"):
            self.write("s.lua", self.read("trace.lua").replace("format 1", "format " + number))
            self.fails(r"s\.lua:1: error: .*format", "apply", *JOB)


class Sarif(Layer):
    def results(self, name="log.sarif"):
        log = json.loads(self.read(name))
        if schema := os.environ.get("SARIF_SCHEMA"):
            import jsonschema

            jsonschema.validate(log, json.loads(Path(schema).read_text()),
                                format_checker=jsonschema.FormatChecker())
        (run,) = log["runs"]
        self.assertEqual((log["version"], run["tool"]["driver"]["name"]), ("2.1.0", "Loopwright"))
        self.assertEqual([rule["id"] for rule in run["tool"]["driver"]["rules"]],
                         [result["ruleId"] for result in run["results"]])
        return run["results"]

    def test_a_refusal_has_its_places_and_its_witness(self):
        self.write("a b#é.cpp", "void f(int n, float* y) {\n  for (int i = 1; i < n; ++i)\n"
                                "    /*é*/ y[i] = y[i - 1];\n}\n")
        self.write("s.lua", '\nkernel("f"):parallelize("i")')
        self.run_tool("apply", str(self.folder / "a b#é.cpp"), *JOB[1:], "--sarif", "log.sarif", code=1)
        (result,) = self.results()
        self.assertEqual((result["ruleId"], result["level"]), ("race", "error"))
        self.assertRegex(result["message"]["text"], r"i = 1 writes y\[1\]")
        self.assertEqual(result["locations"][0]["physicalLocation"],
                         {"artifactLocation": {"uri": "s.lua"}, "region": {"startLine": 2}})
        self.assertEqual(result["relatedLocations"][0]["physicalLocation"], {
            "artifactLocation": {"uri": "a%20b%23%C3%A9.cpp"},
            "region": {"startLine": 3, "startColumn": 11, "endLine": 3, "endColumn": 27}})

    def test_bad_input(self):
        self.run_tool("show", "{0}.cpp", "--sarif", "log.sarif", code=2)
        (result,) = self.results()
        self.assertEqual(result["ruleId"], "bad-input")
        self.assertIn("'{{0}}.cpp'", result["message"]["text"])
        self.assertNotIn("locations", result)

    def test_the_log_overwrites_no_other_file(self):
        for other in ("k.cpp", "./s.lua", "out.cpp"):
            self.fails("--sarif would overwrite", "apply", *JOB, "-o", "out.cpp", "--sarif", other)

    def test_the_sample_workflow(self):
        (self.folder / "src").mkdir()
        self.write("src/gain.cpp", LAYER)
        self.write("src/gain.lua", SCHEDULE)
        check = shlex.split(re.search(r"run: loopwright (apply .*)", (ROOT / "docs/ci.md").read_text())[1])
        self.write("src/gain_fast.cpp", "")
        self.run_tool(*check, code=1)
        self.assertEqual(self.results("check.sarif")[0]["ruleId"], "stale")
        self.run_tool(*("-o" if word == "--check" else word for word in check))
        self.run_tool(*check)
        self.assertEqual(self.results("check.sarif"), [])


class Watch(Layer):
    def next_run(self, tool):
        text = b""
        while not text.endswith(b"waiting for a change\n"):
            self.assertTrue(select.select([tool.stderr], [], [], 60)[0], text)
            text += (more := os.read(tool.stderr.fileno(), 4096))
            self.assertTrue(more, text)
        return text.decode()

    def save(self, name, text):
        self.write("draft", text)
        (self.folder / "draft").replace(self.folder / name)

    def test_each_kind_of_input_starts_a_run_and_failures_do_not_end_it(self):
        (self.folder / "mine").mkdir()
        library = "#include <loopwright/hardware.h>\nconstexpr lw::target %s{};\n"
        self.write("mine/library.h", library % "first")
        self.write("k.cpp", '#include "scale.h"\n' + LAYER.replace("2 *", "SCALE *"))
        self.write("scale.h", "#define SCALE 3\n")
        self.write("s.lua", 'kernel("layer"):split("j", require("width"))')
        command = [TOOL, "apply", "k.cpp", "-s", "s.lua", "-t", "mine", "-o", "out.cpp", "--watch"]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE) as tool:
            try:
                self.assertIn("no module 'width'", self.next_run(tool))
                for name, text, expected in (
                    ("width.lua", "return 24", "24 * jo"),
                    ("scale.h", "#define SCALE 7\n", "(SCALE) == 7"),
                    ("k.cpp", LAYER, "2.0f"),
                    ("mine/library.h", library % "second", "generated for second"),
                    ("s.lua", 'kernel("layer"):split("i", 5)', "5 * io"),
                ):
                    self.save(name, text)
                    self.assertIn("done", self.next_run(tool))
                    self.assertIn(expected, self.read("out.cpp"))
                self.assertFalse(select.select([tool.stderr], [], [], 0.5)[0], "it ran for nothing")
                self.save("k.cpp", "void layer(")
                self.assertRegex(self.next_run(tool), r"(?s)k\.cpp:1:\d+: error.*failed")
                self.assertIn("5 * io", self.read("out.cpp"))
            finally:
                tool.terminate()

    def test_it_never_writes_what_it_watches(self):
        self.fails("excludes", "apply", *JOB, "-i", "--watch")
        self.fails("-o would overwrite 'k.cpp'", "apply", *JOB, "-o", "k.cpp", "--watch")


if __name__ == "__main__":
    unittest.main()
