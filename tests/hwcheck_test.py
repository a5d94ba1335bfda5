#!/usr/bin/env python3
"""Hardware libraries, as a vendor meets them: hwcheck_test.py CLASS, or hwcheck_test.py --bundled NAME."""

import json
import os
import platform
import re
import shlex
import subprocess
import sys
import unittest
from typing import Any
from unittest import mock

from cli_test import ROOT, TOOL, ToolTest

SKIPPED = 77  # CTest's SKIP_RETURN_CODE

START = """\
#include <loopwright/hardware.h>
#define EACH(V, value) V r; for (lw::index l = 0; l < V::lanes; ++l) r[l] = value; return r;
#define COUNTED lw::assume(1 <= n && n <= 4);
"""

# Each `wrong_` instruction has one planted mistake. The others are what it should have been.
PLANTED = START + r"""
constexpr lw::target planted{.includes = "<emmintrin.h> <stdlib.h>", .architecture = "x86_64"};
constexpr lw::memory xmm{.registers = 16};
using F = lw::row<xmm, float, 4, "__m128">;
using S = lw::row<xmm, short, 8, "__m128i">;
using I = lw::row<xmm, int, 4, "__m128i">;
using M = lw::row<xmm, bool, 4, "__m128i">;

F load(const float* p) { EACH(F, p[l]) }
void store(float* p, F a) { for (lw::index l = 0; l < 4; ++l) p[l] = a[l]; }
F load_first(const float* p, lw::index n) { COUNTED EACH(F, l < n ? p[l] : 0.0f) }
void store_first(float* p, lw::index n, F a) { COUNTED for (lw::index l = 0; l < n; ++l) p[l] = a[l]; }
F first_or_max(F a, F b) { EACH(F, lw::max(a[l], b[l])) }
F second_or_max(F a, F b) { EACH(F, lw::max(b[l], a[l])) }
F negate(F a) { EACH(F, -a[l]) }
F reverse(F a) { EACH(F, a[3 - l]) }
F exponential(F a) { EACH(F, lw::exp(a[l])) }
S saturate(S a, S b) { EACH(S, short(lw::min(lw::max(a[l] + b[l], -32768), 32767))) }
S wrap(S a, S b) { EACH(S, short(a[l] + b[l])) }
I shift(I a, lw::immediate n) { lw::assume(0 <= n && n <= 31); EACH(I, a[l] >> n) }
M less(I a, I b) { EACH(M, a[l] < b[l]) }

constexpr lw::instruction _mm_loadu_ps{load};
constexpr lw::instruction _mm_storeu_ps{store};
constexpr lw::instruction _mm_max_ps{second_or_max};
constexpr lw::instruction wrong_nan_order{first_or_max, {.form = "_mm_max_ps({0}, {1})"}};
constexpr lw::instruction wrong_idle_lanes{load_first, {.form =
    "_mm_and_ps(_mm_loadu_ps({0}), _mm_cmplt_ps(_mm_setr_ps(0, 1, 2, 3), _mm_set1_ps({1})))"}};
constexpr lw::instruction wrong_stray_store{store_first, {.form = "_mm_storeu_ps({0}, {2})"}};
constexpr lw::instruction wrong_alignment{load, {.form = "_mm_load_ps({0})"}};
constexpr lw::instruction wrong_zero{negate, {.form = "_mm_sub_ps(_mm_setzero_ps(), {0})"}};
constexpr lw::instruction wrong_lane{reverse, {.form = "_mm_shuffle_ps({0}, {0}, 0x1A)"}};
constexpr lw::instruction reversed{reverse, {.form = "_mm_shuffle_ps({0}, {0}, 0x1B)"}};
constexpr lw::instruction wrong_bound{exponential, {.form = "_mm_sqrt_ps({0})", .ulps = 4}};
constexpr lw::instruction wrong_saturation{wrap, {.form = "_mm_adds_epi16({0}, {1})"}};
constexpr lw::instruction _mm_adds_epi16{saturate};
constexpr lw::instruction wrong_immediate{shift, {.form = "_mm_srai_epi32({0}, {1} == 23 ? 22 : {1})"}};
constexpr lw::instruction _mm_srai_epi32{shift};
constexpr lw::instruction wrong_mask_bits{less, {.form = "_mm_srli_epi32(_mm_cmplt_epi32({0}, {1}), 31)"}};
constexpr lw::instruction _mm_cmplt_epi32{less};
constexpr lw::instruction wrong_exit{negate, {.form = "(exit(1), {0})"}};
constexpr lw::instruction wrong_name{negate, {.form = "_mm_no_such_thing({0})"}};
constexpr lw::instruction negated{negate, {.form = "_mm_xor_ps({0}, _mm_set1_ps(-0.0f))"}};
"""

# `wrong` forgets its predicate, which shows only where vectors are longer than its row.
SCALABLE = START + r"""
constexpr lw::target scalable{.includes = "<arm_sve.h>", .flags = "-march=armv8.2-a+sve",
    .architecture = "aarch64", .features = "sve", .lengths = "128", .length = "svcntb() * 8",
    .emulator = "-cpu max,sve-default-vector-length={bytes}"};
constexpr lw::memory z{.registers = 32, .sizeless = true};
using V = lw::row<z, int, LW_VECTOR_BITS / 32, "svint32_t">;
constexpr lw::packing<V> packed{"svld1_s32(svptrue_b32(), {0})", "svst1_s32(svptrue_b32(), {0}, {1})"};
int greatest(V a) { return lw::max(lw::max(a[0], a[1]), lw::max(a[2], a[3])); }
constexpr lw::instruction right{greatest, {.form = "svmaxv_s32(svptrue_pat_b32(SV_VL4), {0})"}};
constexpr lw::instruction wrong{greatest, {.form = "svmaxv_s32(svptrue_b32(), {0})"}};
using B = lw::row<z, signed char, LW_VECTOR_BITS / 32, "svint32_t">;
constexpr lw::packing<B> bytes{"svld1sb_s32(svptrue_b32(), {0})", "svst1b_s32(svptrue_b32(), {0}, {1})"};
B narrow(V a) { EACH(B, static_cast<signed char>(a[l])) }
constexpr lw::instruction extended{narrow, {.form = "svextb_s32_x(svptrue_b32(), {0})"}};
constexpr lw::instruction unextended{narrow, {.form = "{0}"}};
"""

DOUBLING = "void f(int n, const float* x, float* y) { for (int i = 0; i < n; ++i) y[i] = 2 * x[i]; }\n"
VECTORIZE = 'kernel("f"):vectorize("i")\n'


class LibraryTest(ToolTest):
    def library(self, text: str) -> str:
        (self.folder / "mine").mkdir(exist_ok=True)
        self.write("mine/library.h", text)
        return "mine"

    def statuses(self, *arguments: str, code: int) -> dict[str, Any]:
        (run,) = json.loads(self.run_tool("hwcheck", *arguments, "--json", code=code).stdout)["runs"]
        return {each["name"]: each for each in run["instructions"]}


class Planted(LibraryTest):
    @unittest.skipUnless(platform.machine() == "x86_64", "the library is for x86")
    def test_each_mistake_is_caught_and_costs_only_its_instruction(self) -> None:
        found = self.statuses(self.library(PLANTED), code=1)
        for name, entry in found.items():
            self.assertEqual(entry["status"], "failed" if "wrong" in name else "passed", entry)
        for name, words in {
            "wrong_idle_lanes": "accesses byte 12 of 'p'",
            "wrong_stray_store": "of 'p', which the description does not touch",
            "wrong_alignment": "crashes",
            "wrong_zero": "is 0, but the description gives -0",
            "wrong_lane": "lane 0 ",
            "wrong_bound": "ulp away",
            "wrong_mask_bits": "not the bits",
            "wrong_exit": "ends the program",
            "wrong_name": "does not compile",
        }.items():
            self.assertIn(words, found[name]["reason"])
        self.assertIn("n = 23", found["wrong_immediate"]["details"])

    def test_scalable_rows_show_a_missing_predicate_or_extension(self) -> None:
        found = self.statuses(self.library(SCALABLE), code=1)
        self.assertEqual(found["right"]["status"], "passed")
        self.assertIn("with vectors of 256 bits", found["wrong"]["reason"])
        self.assertEqual(found["extended"]["status"], "passed")
        self.assertIn("not the bits", found["unextended"]["reason"])

    def test_nothing_to_run_is_a_failure(self) -> None:
        self.assertIn("no instructions", self.run_tool("hwcheck", "scalar", code=1).stderr)
        self.assertIn("matches", self.run_tool("hwcheck", "scalar", "--only", "x", code=1).stderr)
        self.run_tool("hwcheck", "scalar", "--only", "(", code=2)


class Mistakes(LibraryTest):
    def refused(self, text: str, words: str, suffix: str = "") -> Any:
        target = self.library(START + text) + suffix
        error = json.loads(self.run_tool("hwcheck", target, "--json", code=2).stderr)["error"]
        self.assertIn(words, error["message"])
        return error

    def test_in_the_target(self) -> None:
        for fields, words in {
            '.includes = "a.h"': "brackets or quotes",
            '.architecture = "arm"': "no architecture 'arm'",
            '.extras = "all"': "cannot be named",
            '.lengths = "256 128", .length = "1"': "ascending",
            '.lengths = "128"': "needs 'length'",
            '.compiler = "icc"': "not 'icc'",
            '.sources = "gone.c"': "no file 'gone.c'",
        }.items():
            error = self.refused(f"constexpr lw::target t{{{fields}}};", words)
            self.assertEqual(error["location"]["line"], 4)

    def test_in_the_choice(self) -> None:
        target = 'constexpr lw::target t{.extras = "a b", .lengths = "128 256", .length = "1"};'
        self.refused(target, "no extra 'c'; it has a, b", "+a+c")
        self.refused(target, "no length 64; it has 128, 256", "@64")
        self.refused(target, "one length in bits", "@wide")
        self.refused("constexpr lw::target t;", "takes no '@'", "@128")

    def test_in_an_instruction(self) -> None:
        start = ('constexpr lw::target t; constexpr lw::memory m{4};'
                 'using V = lw::row<m, int, 4, "v">; using P = lw::packing<V>;')
        copy = "V f(V a) { EACH(V, a[l]) }"
        for function, details, words in [
            ("V f(V a) { V r; for (int l = 0; l < 3; ++l) r[l] = a[l]; return r; }", "", "not set lane 3"),
            ("V f(V a, lw::index n) { COUNTED V r; for (lw::index l = 0; l < n; ++l) r[l] = a[l];"
             "return r; }", "", "not set lane 1"),
            ("V f(V a) { EACH(V, a[l + 1]) }", "", "a lane that 'a' does not have"),
            ("int f(V a, lw::index n) { COUNTED return a[n]; }", "", "a lane that 'a' does not have"),
            ("V f(V a, lw::immediate n) { EACH(V, a[l] >> n) }", "", "needs a range"),
            (copy, '.form = "op({0}"', "lacks a ')'"),
            (copy, '.form = "op({0});"', "semicolon"),
            (copy, ".cost = -1", "negative"),
            (copy + 'constexpr P p{"in({0})"};', "", "both 'pack' and 'unpack'"),
            (copy + 'constexpr P p{"a", "b"}, q{"a", "b"};', "", "already has"),
            (copy + "namespace n { constexpr lw::instruction op{f}; }", "", "declared twice"),
        ]:
            text = f"{start} {function} constexpr lw::instruction op{{f, {{{details}}}}};"
            self.assertEqual(self.refused(text, words)["location"]["line"], 4)


class Cache(LibraryTest):
    def test_it_follows_every_file_and_survives_damage(self) -> None:
        many = "".join(f"constexpr lw::instruction op{n}{{f}};" for n in range(64))
        self.library(START + '#include "../shared.h"\nvoid f() {}' + many)
        self.write("shared.h", "constexpr lw::target first;")
        self.write("none.lua", "")
        job = ("apply", "k.cpp", "-s", "none.lua", "-t", "mine")
        with mock.patch.dict(os.environ, XDG_CACHE_HOME=str(self.folder / "cache")):
            self.assertEqual(self.data(*job)["target"], "first")
            (entry,) = (self.folder / "cache/loopwright").iterdir()
            written = entry.stat().st_ino, entry.stat().st_mtime_ns
            self.assertEqual(self.data(*job)["target"], "first")
            self.assertEqual((entry.stat().st_ino, entry.stat().st_mtime_ns), written)
            entry.write_bytes(entry.read_bytes()[:-40])
            self.assertEqual(self.data(*job)["target"], "first")
            self.write("shared.h", "constexpr lw::target other;")
            self.assertEqual(self.data(*job)["target"], "other")
            self.write("mine/library.h", self.read("mine/library.h") + "oops")
            self.run_tool(*job, code=2)


class Elsewhere(LibraryTest):
    """`verify` and `bench` for machines that are not this one."""

    def setUp(self) -> None:
        super().setUp()
        self.write("f.cpp", DOUBLING)
        self.write("f.lua", VECTORIZE)

    def machines(self, *options: str) -> list[tuple[str, int | None]]:
        (kernel,) = self.data("verify", "f.cpp", "-s", "f.lua", *options)["kernels"]
        return [(machine["kind"], machine["vector_bits"]) for machine in kernel["machines"]]

    @unittest.skipUnless(platform.machine() == "x86_64", "the others are emulated only there")
    def test_a_length_agnostic_target_runs_at_three_lengths_and_is_not_timed(self) -> None:
        self.assertEqual(self.machines("-t", "sve@256"), [("emulation", n) for n in (256, 512, 1024)])
        done = self.run_tool("bench", "f.cpp", "-s", "f.lua", "-t", "sve", code=1)
        self.assertIn("under emulation", done.stderr)

    def test_a_longer_vector_is_guarded(self) -> None:
        output = self.run_tool("apply", "f.cpp", "-s", "f.lua", "-t", "sve@256").stdout
        self.assertIn("if ((svcntb() * 8) >= 256", output)

    def test_plain_char_is_the_targets(self) -> None:
        self.write("c.cpp", "static_assert(char(-1) > 0);\n")
        self.write("none.lua", "")
        self.run_tool("apply", "c.cpp", "-s", "none.lua", "-t", "neon")
        self.run_tool("apply", "c.cpp", "-s", "none.lua", "-t", "neon", "--", "-fsigned-char", code=2)

    def test_a_launcher_may_print_first(self) -> None:
        launcher = """sh -c 'echo booting; exec "$@"' sh"""
        self.write("f.lua", 'kernel("f"):split("i", 4)\n')
        self.assertEqual(self.machines("-t", "scalar", "--launcher", launcher), [("launcher", None)])

    @unittest.skipUnless(platform.machine() == "x86_64", "only x86 code is lowered")
    def test_avx512_runs_without_the_hardware(self) -> None:
        with mock.patch.dict(os.environ, LOOPWRIGHT_HIDE_FEATURES="avx512"):
            self.assertEqual(self.machines("-t", "avx512"), [("emulation", None)])
            self.assertNotEqual(self.data("apply", "f.cpp", "-s", "f.lua")["target"], "avx512")
            found = self.statuses("avx512", "--only", "^_mm512_(add|max)_ps$|gather", code=0)
        self.assertEqual({entry["status"] for entry in found.values()}, {"passed"})


class Driver(LibraryTest):
    JOB = ("g.c", "-s", "g.lua", "-t", "scalar", "--driver", "main.c")

    def setUp(self) -> None:
        super().setUp()
        self.write("g.c", "int table[40];\n"
                   "void g(int n, int* y) { for (int i = 0; i < n; ++i) y[i] = table[i] + 1; }\n")
        self.write("g.lua", 'kernel("g"):split("i", 4)\n')

    def main(self, head: str, body: str) -> None:
        self.write("main.c", f"#include <stdio.h>\n{head}\nint main(void) {{ int y[40] = {{0}}; {body} }}\n")

    def test_invented_inputs_are_refused_with_the_way_out(self) -> None:
        self.assertIn("--driver", self.run_tool("verify", *self.JOB[:5], code=1).stderr)

    def test_a_driver_may_declare_the_kernel_or_include_its_file(self) -> None:
        self.main("void g(int, int*);", 'g(37, y); printf("%d\\n", y[36]);')
        self.assertIn("the same 2 bytes", self.run_tool("verify", *self.JOB).stdout)
        self.main('#include "./g.c"', 'table[36] = 6; g(37, y); printf("%d\\n", y[36]);')
        self.assertTrue(self.data("bench", *self.JOB)["fast_path"])

    def test_a_difference_is_shown(self) -> None:
        self.write("g.lua", 'local k = kernel("g") k:assume("n % 4 == 0") k:split("i", 4, {tail = "perfect"})')
        self.main('#include "g.c"', 'g(6, y); printf("start\\n%d\\n", y[5]);')
        error = self.run_tool("verify", *self.JOB, code=1).stderr
        self.assertRegex(error, r"in line 2:\W+original:  1\W+scheduled: 0")

    def test_a_driver_that_shows_nothing_fails(self) -> None:
        self.main('#include "g.c"', 'puts("idle");')
        self.assertIn("'g' never ran", self.run_tool("verify", *self.JOB, code=1).stderr)
        self.main('#include "g.c"', "g(4, y);")
        self.assertIn("prints nothing", self.run_tool("verify", *self.JOB, code=2).stderr)


class Guide(LibraryTest):
    def test_the_vendor_guide_does_what_it_says(self) -> None:
        commands = 0
        page = (ROOT / "docs/vendor.md").read_text()
        for language, text in re.findall(r"^```(\w+)\n(.*?)^```", page, flags=re.S | re.M):
            lines = text.splitlines()
            if language in ("c", "cpp", "lua"):
                (self.folder / lines[0][3:]).parent.mkdir(exist_ok=True)
                self.write(lines[0][3:], text)
            elif language == "diff":
                self.write(lines[0][4:], self.read(lines[0][4:]).replace(lines[1][1:], lines[2][1:]))
            elif language == "console":
                for command, shown in re.findall(r"^\$ loopwright (.*)\n((?:[^$].*\n)*)", text, flags=re.M):
                    done = self.run_tool(*shlex.split(command), code=int("FAILED" in shown))
                    self.assertRegex(done.stdout, "(?s)" + ".*".join(map(re.escape, shown.split("..."))))
                    commands += 1
        self.assertEqual(commands, 4)


def check_bundled(name: str) -> int:
    """Every instruction must pass, unless the machine or its emulator lacks it."""
    done = subprocess.run([TOOL, "hwcheck", f"{name}+all", "--json"], capture_output=True, text=True)
    if not done.stdout:
        sys.exit(done.stderr)
    runs = json.loads(done.stdout)["runs"]
    entries = [entry for run in runs for entry in run["instructions"] if entry["status"] != "passed"]
    for entry in entries:
        print(entry["name"], entry["status"], entry["reason"], *entry["details"], sep="\n  ")
    for run in runs:
        print(f"{run['target']}: {run['passed']} passed, with {len(run['intrinsics'])} intrinsics")
    if any(entry["status"] == "failed" or " lacks " not in entry["reason"] for entry in entries):
        return 1
    return SKIPPED if done.returncode else 0


if __name__ == "__main__":
    if sys.argv[1:2] == ["--bundled"]:
        sys.exit(check_bundled(sys.argv[2]))
    unittest.main()
