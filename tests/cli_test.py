#!/usr/bin/env python3
"""The command line, as a user meets it. The tool is $LOOPWRIGHT, or build/bin/loopwright."""

import json
import os
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
TOOL = os.path.abspath(os.environ.get("LOOPWRIGHT", ROOT / "build/bin/loopwright"))

KERNEL = """\
#include <loopwright.h>

void scale(int m, int n, const float* x, float* y) {
  lw::assume(n % 2 == 0);
  lw::shape(y, m, n);
  for (int i = 0; i < m; ++i) {
    for (int j = 0; j < n; ++j) y[i * n + j] = x[j];
    for (int j = 1; j < n; ++j) y[i * n + j] += y[i * n + j - 1];
  }
}
"""
SCRIPT = 'local k = kernel("scale")\nk:split("j#1", 4)\n'
JOB = ("k.cpp", "-s", "s.lua", "-t", "scalar")


class ToolTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.write("k.cpp", KERNEL)
        self.write("s.lua", SCRIPT)

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text)

    def read(self, name: str) -> str:
        return (self.folder / name).read_text()

    def run_tool(self, *arguments: str, code: int = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [TOOL, *arguments], cwd=self.folder, capture_output=True, text=True, timeout=600
        )
        self.assertEqual(done.returncode, code, done.stderr)
        return done

    def data(self, *arguments: str) -> Any:
        return json.loads(self.run_tool(*arguments, "--json").stdout)

    def snapshot(self) -> dict[Path, tuple[bytes, int]]:
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}

    def fails(self, pattern: str, *arguments: str, code: int = 2) -> None:
        """The tool says why, prints no result and leaves every file as it was."""
        before = self.snapshot()
        done = self.run_tool(*arguments, code=code)
        self.assertRegex(done.stderr, pattern)
        self.assertEqual(done.stdout, "")
        self.assertEqual(self.snapshot(), before)


class Errors(ToolTest):
    OUTPUTS = ("-o", "out.cpp", "--trace", "trace.lua")

    def test_missing_files(self) -> None:
        self.fails("'no.cpp': No such file", "apply", "no.cpp", "-s", "s.lua", *self.OUTPUTS)
        self.fails("'no.lua': No such file", "apply", "k.cpp", "-s", "no.lua", *self.OUTPUTS)
        self.fails("'no.cpp': No such file", "apply", *JOB, "--check", "no.cpp")

    def test_cpp_error(self) -> None:
        self.write("k.cpp", KERNEL.replace("x[j]", "z[j]"))
        self.fails(r"k\.cpp:7:\d+: error: .*'z'", "apply", *JOB, *self.OUTPUTS)

    def test_lua_errors(self) -> None:
        for mistake in ("k:split(", "error('stop')", "k:no_such_step()"):
            self.write("s.lua", SCRIPT + mistake)
            self.fails(r"s\.lua:3: error: ", "apply", *JOB, "-i")

    def test_unknown_kernel(self) -> None:
        self.write("s.lua", 'kernel("scail")')
        self.fails(r"(?s)scail.*scale", "apply", *JOB, *self.OUTPUTS)
        self.fails(r"(?s)scail.*scale", "show", "k.cpp", "-k", "scail")

    def test_unknown_target(self) -> None:
        self.fails("abacus", "apply", "k.cpp", "-s", "s.lua", "-t", "abacus")

    def test_either_unwritable_output_leaves_the_other(self) -> None:
        for _ in ("absent", "present"):
            self.fails("cannot write 'no/out'", "apply", *JOB, "-o", "no/out", "--trace", "other")
            self.fails("cannot write 'no/out'", "apply", *JOB, "-o", "other", "--trace", "no/out")
            self.write("other", "precious")
        self.fails(r"cannot write '\.'", "apply", *JOB, "-o", ".")

    def test_outputs_do_not_overwrite_inputs(self) -> None:
        self.fails("overwrite the script", "apply", *JOB, "-o", "./s.lua")
        self.fails("overwrite the source", "apply", *JOB, "--trace", "k.cpp")
        self.fails("overwrite the output", "apply", *JOB, "-o", "new", "--trace", "./new")

    def test_refusal(self) -> None:
        self.write("s.lua", 'kernel("scale"):parallelize("j#2")')
        self.fails(r"s\.lua:1: error: ", "apply", *JOB, *self.OUTPUTS, code=1)

    def test_usage(self) -> None:
        self.fails("expected a command")
        self.fails("no command 'aply'", "aply", *JOB)
        self.fails("--script is required", "apply", "k.cpp")
        self.fails("excludes", "apply", *JOB, "-i", "--diff")
        self.fails("must not be empty", "apply", *JOB, "-o", "")
        self.fails("--fast", "apply", *JOB, "--fast")
        self.fails("NAME=NUMBER", "bench", *JOB, "--size", "n=big")

    def test_json(self) -> None:
        self.write("s.lua", 'kernel("scale"):parallelize("j#2")')
        error = json.loads(self.run_tool("apply", *JOB, "--json", code=1).stderr)["error"]
        self.assertEqual(error["kind"], "unsafe")
        self.assertEqual(error["location"], {"file": "s.lua", "line": 1, "column": None})
        self.assertEqual(error["rendered"], self.run_tool("apply", *JOB, code=1).stderr)
        error = json.loads(self.run_tool("apply", "--json", code=2).stderr)["error"]
        self.assertEqual(error["kind"], "bad-input")


class Apply(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.output = self.run_tool("apply", *JOB).stdout
        self.assertIn("jo", self.output)

    def test_output_file_and_trace(self) -> None:
        done = self.run_tool("apply", *JOB, "-o", "out.cpp", "--trace", "trace.lua", "--stats")
        self.assertEqual((done.stdout, self.read("out.cpp")), ("", self.output))
        self.assertRegex(done.stderr, r"steps: 1\n.*Z3")
        replay = self.run_tool("apply", "k.cpp", "-s", "trace.lua", "-t", "scalar")
        self.assertEqual(replay.stdout, self.output)

    def test_in_place(self) -> None:
        (self.folder / "k.cpp").chmod(0o640)
        self.run_tool("apply", *JOB, "-i")
        self.assertEqual(self.read("k.cpp"), self.output)
        self.assertEqual((self.folder / "k.cpp").stat().st_mode & 0o777, 0o640)

    def test_diff(self) -> None:
        diff = self.run_tool("apply", *JOB, "--diff").stdout
        self.assertEqual(self.read("k.cpp"), KERNEL)
        subprocess.run(["patch", "-s", "-p0"], input=diff, text=True, cwd=self.folder, check=True)
        self.assertEqual(self.read("k.cpp"), self.output)

    def test_empty_schedule_gives_an_empty_diff(self) -> None:
        self.write("s.lua", 'kernel("scale")')
        self.assertEqual(self.run_tool("apply", *JOB, "--diff").stdout, "")

    def test_check(self) -> None:
        self.write("out.cpp", self.output)
        self.assertEqual(self.run_tool("apply", *JOB, "--check", "out.cpp").stdout, "")
        self.write("out.cpp", "\n" + self.output)
        done = self.run_tool("apply", *JOB, "--check", "out.cpp", code=1)
        self.assertRegex(done.stderr, r"out\.cpp:1:1: .*\[stale\]")
        self.assertIn("@@\n-\n", done.stdout)

    def test_json(self) -> None:
        result = self.data("apply", *JOB)
        self.assertEqual((result["output"], result["kernels"]), (self.output, ["scale"]))
        self.assertIn("-ffp-contract=off", result["flags"])

    def test_compiler_flags(self) -> None:
        self.write("k.cpp", KERNEL.replace("float", "REAL"))
        self.assertIn("jo", self.run_tool("apply", *JOB, "--", "-DREAL=double").stdout)


class Show(ToolTest):
    def loops(self, *arguments: str) -> list[str]:
        (kernel,) = self.data("show", *arguments)["kernels"]
        return [line["loop"] for line in kernel["body"] if "loop" in line]

    def test_text(self) -> None:
        text = self.run_tool("show", "k.cpp").stdout
        self.assertIn("void scale(int m, int n, const float* x, float* y)", text)
        self.assertRegex(text, r"shapes +x\[\], y\[m\]\[n\]")
        self.assertRegex(text, r"declared +n % 2 == 0")
        self.assertIn("x and y do not overlap", text)
        self.assertRegex(text, r"j#2 +for j in \[1, n\)")

    def test_loop_names(self) -> None:
        self.assertEqual(self.loops("k.cpp", "-k", "scale"), ["i", "j#1", "j#2"])
        self.assertEqual(self.loops(*JOB), ["i", "jo", "ji", "j"])
        self.assertEqual(self.loops(*JOB, "-k", "scale"), ["i", "jo", "ji", "j"])

    def test_unreadable_function(self) -> None:
        self.write("k.cpp", KERNEL + "void g(long double* p) { for (;;) ++*p; }\n")
        self.assertRegex(self.run_tool("show", "k.cpp").stdout, r"(?s)scale.*g cannot be read")
        self.fails(r"\[unsupported\]", "show", "k.cpp", "-k", "g", code=1)


class Regions(ToolTest):
    HEADER = """\
#ifndef {0}_H
#define {0}_H
static inline void {0}(int n, const float* x, float* y) {{
  for (int i = 0; i < n; ++i) y[i] += x[i];
}}
#endif
"""

    def compile(self, *command: str) -> None:
        flags = ["-Wall", "-Wextra", "-Werror", "-mavx2", "-mfma", "-fsyntax-only"]
        done = subprocess.run([*command, *flags], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_show_lists_regions_and_unread_loops(self) -> None:
        self.write(
            "k.cpp",
            """void log(int);
            void f(int n, float* y) {
              for (int i = 0; i < n; ++i) y[i] = 0;
              for (int i = 0; i < n; ++i) {
                log(i);
                for (int j = 0; j < n; ++j) y[j] += i;
              }
            }""",
        )
        first, unread, inner = self.data("show", "k.cpp", "-k", "f")["kernels"]
        self.assertEqual((first["lines"], first["body"][0]["loop"]), ([3, 3], "i#1"))
        self.assertEqual(unread["loop"], "i#2")
        self.assertIn("a call to 'log'", unread["error"]["message"])
        self.assertEqual(inner["signature"], "void f(int n, float* y, int i)")
        self.write("s.lua", 'kernel("f"):split("j", 2)')
        self.fails("only some of it is read", "verify", *JOB, code=1)

    def test_generated_headers_go_together_in_both_languages(self) -> None:
        for name in ("first", "second"):
            self.write(f"{name}.h", self.HEADER.format(name))
            self.write("s.lua", f'kernel("{name}"):vectorize("i")')
            self.run_tool("apply", f"{name}.h", "-s", "s.lua", "-t", "avx2", "-i")
        self.assertRegex(self.read("first.h"), r"^#ifndef first_H\n#define first_H\n#include")
        self.write("both.c", '#include "first.h"\n#include "second.h"\n#include "first.h"\n')
        self.compile("gcc", "both.c")
        self.compile("clang++-19", "-xc++", "both.c")

    def test_header_language(self) -> None:
        self.write("s.lua", 'kernel("first"):split("i", 2)')
        job = ("apply", "k.h", "-s", "s.lua", "-t", "scalar")
        self.write("k.h", self.HEADER.format("first"))
        self.assertNotIn("std::", self.run_tool(*job).stdout)
        self.assertIn("std::", self.run_tool(*job, "--", "-std=c++17").stdout)
        self.write("k.h", "namespace a {}\n" + self.HEADER.format("first"))
        self.assertIn("std::", self.run_tool(*job).stdout)

    def test_kernel_in_an_included_header(self) -> None:
        self.write("first.h", self.HEADER.format("first"))
        self.write("k.cpp", '#include "first.h"\n')
        self.fails(r"name '(\./)?first.h' as the file", "show", "k.cpp", "-k", "first")


class About(ToolTest):
    def test_version(self) -> None:
        self.assertRegex(self.run_tool("--version").stdout,
                         r"^loopwright \d+\.\d+\.\d+\nClang and LLVM: .*version \d+\..*\n"
                         r"Z3: \d+\.\d+\.\d+\nLua: 5\.4\.\d+\n")

    def test_help(self) -> None:
        text = self.run_tool("--help").stdout
        for primitive in self.data("reference")["primitives"]:
            self.assertIn(primitive["signature"], text)
        self.assertIn("--in-place", self.run_tool("apply", "--help").stdout)

    def test_editor_stubs_are_current(self) -> None:
        self.assertEqual(
            (ROOT / "scripts/loopwright/methods.lua").read_text(),
            self.run_tool("reference", "--lua").stdout,
            "run: build/bin/loopwright reference --lua > scripts/loopwright/methods.lua",
        )

    def test_reference_page_is_current(self) -> None:
        self.assertEqual(
            (ROOT / "docs/reference.md").read_text(),
            self.run_tool("reference").stdout,
            "run: build/bin/loopwright reference > docs/reference.md",
        )


class Run(ToolTest):
    def test_verify(self) -> None:
        text = self.run_tool("verify", *JOB).stdout
        self.assertRegex(text, r"scale: both versions agree on \d+ inputs")
        self.assertIn("overlapping", text)

    def test_bench(self) -> None:
        text = self.run_tool("bench", *JOB, "--size", "m=8", "--size", "n=100").stdout
        self.assertRegex(text, r"(?s)m = 8, n = 100.*on 1 thread\n.*speed-up +\d")
        self.fails("declared facts", "bench", *JOB, "--size", "n=7")

    def test_script_without_a_kernel(self) -> None:
        self.write("s.lua", "")
        self.fails("opens no kernel", "verify", *JOB)

    def test_interrupt_leaves_nothing_behind(self) -> None:
        scratch = self.folder / "scratch"
        scratch.mkdir()
        environment = {**os.environ, "TMPDIR": str(scratch)}
        with subprocess.Popen([TOOL, "bench", *JOB], cwd=self.folder, env=environment) as tool:
            while tool.poll() is None and not any(scratch.glob("*/*")):
                time.sleep(0.01)
            tool.terminate()
        self.assertEqual(tool.returncode, -signal.SIGTERM)
        self.assertEqual(list(scratch.iterdir()), [])


class Sgemm(ToolTest):
    def test_verify(self) -> None:
        example = ROOT / "examples/sgemm/sgemm"
        (report,) = self.data("verify", f"{example}.cpp", "-s", f"{example}.lua")["kernels"]
        self.assertGreater(report["fast_path"], 100)
        self.assertGreater(report["exact_results"], 0)
        self.assertEqual(report["unjudged_results"], 0)


if __name__ == "__main__":
    unittest.main()
