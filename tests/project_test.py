#!/usr/bin/env python3
"""The tool on whole projects: builds, scans, and files as people save them."""

import json
import shutil
import subprocess
import unittest

from cli_test import TOOL, ToolTest

SOURCE = """\
#include "sizes.h"

float total(int n, const float* x, float* y) {
  float sum = 0;
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < WIDTH; ++j) y[i * WIDTH + j] = x[j] * SCALE;
  for (int k = 0; k < n; ++k) sum += x[k];
  for (int l = 1; l < n; ++l) y[l] += y[l - 1];
  return sum;
}

void report(int n, const float* x) {
  for (int i = 0; i < n; ++i) {
    if (!write_one(x[i])) stop();
    flush();
  }
}
"""
HEADER = """\
#define WIDTH 8
int write_one(float);
void stop(void), flush(void);
static inline void clear(float* y) {
  for (int i = 0; i < WIDTH; ++i) y[i] = SCALE;
}
"""


class Build(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        for folder in ("src", "my include", "build"):
            (self.folder / folder).mkdir()
        self.write("src/a.c", SOURCE)
        self.write("src/broken.c", "void f(void) { for (;;) }\n")
        self.write("my include/sizes.h", HEADER)
        self.write("build/flags.rsp", "-DSCALE=3")
        self.write("s.lua", 'kernel("total"):unroll("j")\n')
        gcc = ("ccache gcc @flags.rsp '-I../my include' -O2 -Werror -Wlogical-op -fipa-pta "
               "-fno-tree-pre -fplugin=missing.so -mno-such-thing -MD -MF a.d -o a.o -c")
        commands = [{"directory": ".", "command": f"{gcc} {file}", "file": file}
                    for file in ("../src/broken.c", "../src/a.c", "../src/start.S")]
        self.write("build/compile_commands.json", json.dumps(commands))

    def test_every_command_takes_its_flags(self) -> None:
        before = self.snapshot()
        job = ("src/a.c", "-s", "s.lua", "-t", "scalar", "-p", "build")
        self.assertIn("* 3.0f", self.run_tool("apply", *job).stdout)
        self.assertIn("* 5.0f", self.run_tool("apply", *job, "--", "-USCALE", "-DSCALE=5").stdout)
        self.assertIn("both versions agree", self.run_tool("verify", *job).stdout)
        self.assertEqual(self.snapshot(), before)

    def test_a_header_takes_the_flags_of_a_source(self) -> None:
        shown = self.run_tool("show", "my include/sizes.h", "-p", "build/compile_commands.json")
        self.assertIn("y[i] = 3.0f", shown.stdout)

    def test_scan_goes_on_past_a_file_that_does_not_compile(self) -> None:
        done = self.run_tool("scan", "-p", "build")
        self.assertEqual(done.stderr, "[1/2] src/a.c\n[2/2] src/broken.c\n")
        self.assertEqual(done.stdout, """\
src/a.c:5:3: total: loop i is readable
  i           parallel
    j         parallel, vector
src/a.c:7:3: total: loop k is readable
  k           parallel with reassociate, vector with reassociate; reduces into sum
src/a.c:8:3: total: loop l is readable
  l           serial: may depend through y
src/a.c:13:3: report: loop i is not readable
  src/a.c:14:10: cannot read a call to 'write_one'
  src/a.c:14:27: cannot read a call to 'stop'
  src/a.c:15:5: cannot read a call to 'flush'
src/broken.c: the file is not readable
  src/broken.c:1:25: expected statement
4 nests in 1 file: 3 readable, of which 2 could be parallel and 2 vector
1 more file could not be read
""")

    def test_scan_as_data(self) -> None:
        data = self.data("scan", "src/a.c", "-p", "build")
        self.assertEqual(data["total"]["readable"], 3)
        summing, unread = (data["files"][0]["nests"][i] for i in (1, 3))
        self.assertEqual(summing["loops"][0]["vector_needs"], ["reassociate"])
        self.assertEqual(unread["obstacles"][-1]["location"]["line"], 15)

    def test_a_named_file_that_fails_is_bad_input_after_the_rest(self) -> None:
        done = self.run_tool("scan", "missing.c", "k.cpp", code=2)
        self.assertIn("scale: loop i is readable", done.stdout)
        self.assertIn("missing.c", done.stderr.splitlines()[-1])

    def test_bad_databases(self) -> None:
        self.assertIn("expected files", self.run_tool("scan", code=2).stderr)
        self.assertIn("there is no 'src/compile", self.run_tool("scan", "-p", "src", code=2).stderr)
        for text in ("[{", "{}", "[]", '[{"file": "a.c"}]', "[3]"):
            self.write("build/compile_commands.json", text)
            self.assertIn("compile_commands.json", self.run_tool("scan", "-p", "build", code=2).stderr)


CONFIGURABLE = """\
#ifndef N
#define N 4
#endif
#ifndef DATA_TYPE
#define DATA_TYPE float
#endif
#ifndef GAIN
#define GAIN 0.5
#endif
#ifndef REAL
#define REAL double
#endif
#ifndef ROWS
#define ROWS 2
#endif
#ifndef PAD
#define PAD 3
#endif
#ifndef STEP
#define STEP LARGER(1, 2)
#endif
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
typedef REAL real;
enum { kRows = ROWS };
struct header { char pad[PAD]; };
static const int kBias = BIAS;
static real biased(real v) { return v + kBias; }

void f(int n, const char* x, DATA_TYPE* y) {
  for (int i = 0; i < n; ++i) {
    DATA_TYPE t[N];
    for (int j = 0; j < N; ++j) t[j] = biased(x[j] * GAIN) + kRows + sizeof(struct header);
    y[i] = t[0] + t[N - 1] + STEP;
  }
  y[0] += UNRELATED;
}
"""


class Premises(ToolTest):
    def compiles(self, compiler: str, *flags: str) -> subprocess.CompletedProcess[str]:
        command = [compiler, "-fsyntax-only", "-Wall", "-Wextra", "-Werror", *flags]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def test_the_output_fails_to_build_under_other_choices(self) -> None:
        self.write("s.lua", 'kernel("f"):unroll("j")\n')
        usual = ("-DBIAS=1", "-DUNRELATED=1", "-fsigned-char")
        others = ("-DN=5", "-DDATA_TYPE=double", "-DGAIN=0.5f", "-DREAL=float", "-DROWS=3",
                  "-DPAD=4", "-DSTEP=3", "-UBIAS -DBIAS=2", "-funsigned-char")
        for suffix, gcc, clang in (("c", "gcc", "clang-19"), ("cpp", "g++", "clang++-19")):
            source, out = f"k.{suffix}", f"out.{suffix}"
            self.write(source, CONFIGURABLE)
            self.run_tool("apply", source, "-s", "s.lua", "-t", "scalar", "-o", out, "--", *usual)
            for compiler in (gcc, clang):
                done = self.compiles(compiler, out, *usual, "-UUNRELATED", "-DUNRELATED=2")
                self.assertEqual(done.stderr, "")
            for other in others:
                with self.subTest(suffix=suffix, other=other):
                    done = self.compiles(clang, out, *usual, *other.split())
                    self.assertIn("run loopwright again", done.stderr)

    def test_c99_and_c11_out(self) -> None:
        self.write("k.c", """\
#define N 3
typedef float real;
void f(int m, int n, const real* x, real* y) {
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j) y[i * n + j] += x[j] * N;
}
""")
        self.write("s.lua", 'local k = kernel("f")\nk:stage("i", "x")\nk:vectorize("j")\n')
        for standard in ("-std=c99", "-std=c11"):
            self.run_tool("apply", "k.c", "-s", "s.lua", "-t", "avx2", "-o", "o.c", "--", standard)
            self.assertIn("aligned_alloc", self.read("o.c"))
            for compiler in ("gcc", "clang-19"):
                self.assertEqual(self.compiles(compiler, "o.c", standard, "-mavx2").stderr, "")


PLAIN = """\
#include <assert.h>
#define GAIN \\
\t2
// Gr\u00f6\u00dfe
void f(int n, float* y) {
\tassert(n % 4 ==
\t       0);
#pragma omp parallel for \\
\tschedule(static)
\tfor (int i = 0; i < n; ++i)
\t\ty[i] *= GAIN; /* d\u00e9j\u00e0 */
}
"""


CHOICES = """\
#ifndef CHOICES_H
#define CHOICES_H
#ifdef __clang__
static inline int by_compiler(int x) { return 2 * x; }
#else
static inline int by_compiler(int x) { return 3 * x; }
#endif
static inline int inside(int x) {
#if LEVEL > 1 /* a comment */
  return x + 10;
#elif defined(MIDDLE)
  return x + 20;
#endif
#ifdef ONLY_ADVICE
#pragma message "no matter"
#endif
  return x;
}
#define AGAIN(x) (x)
#ifdef REDEFINED
#undef AGAIN
#define AGAIN(x) ((x) + 100)
#endif
#ifdef OTHER_TABLE
#include "other.h"
#else
#include "table.h"
#endif
#ifdef UNRELATED
int unrelated(void);
#endif
#endif
"""
CHOOSER = """\
#include "choices.h"
int printf(const char*, ...);
void f(int* x) {
  for (int i = 0; i < 2; ++i) x[i] = AGAIN(inside(by_compiler(x[i]))) + (int)weight;
}
int main(void) {
  int x[2] = {1, 2};
  f(x);
  printf("%d %d", x[0], x[1]);
}
"""


class OutsideBranches(ToolTest):
    def printed(self, name: str, *command: str) -> bytes:
        subprocess.run([*command, name, "-o", "program"], cwd=self.folder, check=True)
        return subprocess.check_output([self.folder / "program"])

    def test_new_code_gives_way_where_a_definition_differs(self) -> None:
        self.write("choices.h", CHOICES)
        self.write("table.h", "static const float weight = 1;\n")
        self.write("other.h", "static const float weight = 1000;\n")
        self.write("k.c", CHOOSER)
        self.write("s.lua", 'kernel("f"):unroll("i")\n')
        subprocess.run([TOOL, "apply", "k.c", "-s", "s.lua", "-t", "scalar", "-o", "out.c"],
                       cwd=self.folder, check=True)
        results = set()
        for command in (["gcc"], *(["gcc", "-D__clang__", flag] for flag in (
                "-O0", "-DLEVEL=2", "-DMIDDLE", "-DREDEFINED", "-DOTHER_TABLE"))):
            results.add(expected := self.printed("k.c", *command))
            self.assertEqual(self.printed("out.c", *command), expected, command)
        self.assertEqual(len(results), 6)
        kept = subprocess.check_output(
            ["gcc", "-E", "-C", "-D__clang__", "-DUNRELATED", "-DONLY_ADVICE", "out.c"],
            cwd=self.folder, text=True, stderr=subprocess.DEVNULL)
        self.assertIn("loopwright: begin", kept)


class SavedFiles(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("s.lua", 'kernel("f"):split("i", 4, { tail = "perfect" })\n')

    def apply(self, name: str, contents: bytes, *options: str) -> bytes:
        (self.folder / name).write_bytes(contents)
        command = [TOOL, "apply", name, "-s", "s.lua", "-t", "scalar", *options]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, timeout=600)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_the_output_is_saved_as_the_source_was(self) -> None:
        forms = {
            "mark": lambda text: b"\xef\xbb\xbf" + text.encode(),
            "crlf": lambda text: text.replace("\n", "\r\n").encode(),
            "latin-1": lambda text: text.encode("latin-1"),
            "no final newline": lambda text: text.rstrip().encode(),
        }
        plain = self.apply("k.c", PLAIN.encode()).decode()
        self.assertIn("d\u00e9j\u00e0", plain)
        for name, save in forms.items():
            with self.subTest(name):
                self.assertEqual(self.apply("k.c", save(PLAIN)), save(plain))

    def test_latin_1_in_json(self) -> None:
        data = json.loads(self.apply("k.c", PLAIN.encode("latin-1"), "--json"))
        self.assertIn("// Gr\ufffd", data["output"])
        (self.folder / "k.c").write_bytes(b"void f(int n) { for (;n;) g(); /* \xe9 */ }")
        self.assertIn("\ufffd", self.data("scan", "k.c")["files"][0]["nests"][0]["obstacles"][0]["rendered"])

    def test_spaces_and_accents_in_paths(self) -> None:
        (self.folder / "mes donn\u00e9es").mkdir()
        name = "mes donn\u00e9es/noyau (1).c"
        wanted = self.apply(name, PLAIN.encode())
        self.assertIn("agree", self.run_tool("verify", name, "-s", "s.lua", "-t", "scalar").stdout)
        self.assertEqual(self.data("scan", name)["files"][0]["file"], name)
        if shutil.which("patch"):
            diff = self.apply(name, PLAIN.encode(), "--diff")
            subprocess.run(["patch", "-sp0"], cwd=self.folder, input=diff, check=True)
            self.assertEqual((self.folder / name).read_bytes(), wanted)

    def test_utf_16_is_named(self) -> None:
        (self.folder / "k.c").write_bytes(PLAIN.encode("utf-16"))
        self.assertIn("UTF-16", self.run_tool("show", "k.c", "--json", code=2).stderr)


if __name__ == "__main__":
    unittest.main()
