#!/usr/bin/env python3
"""`loopwright equiv`. With LW_ALL_MISTAKES=1, every planted mistake is tried, compiled and run."""

import json
import os
import platform
import subprocess
import unittest
from typing import Any

from cli_test import ROOT, TOOL, ToolTest
from equiv.mistakes import SUBJECTS, planted

KERNELS = ROOT / "tests/equiv"
# Saves the time of confirming a difference, which is then undecided but has its input.
UNCONFIRMED = ("--compiler", "false")


class EquivTest(ToolTest):
    file = "plain.cpp"

    def equiv(self, first: str, second: str, *flags: str) -> Any:
        names = [name if ":" in name else f"{KERNELS / self.file}:{name}" for name in (first, second)]
        done = subprocess.run(
            [TOOL, "equiv", *names, "--json", *flags], capture_output=True, text=True, timeout=600
        )
        self.assertTrue(done.stdout, done.stderr)
        answer = json.loads(done.stdout)
        is_accepted = answer["verdict"] == "equal" or (
            answer["verdict"] == "equal-up-to" and "--up-to" in flags
        )
        self.assertEqual(done.returncode, 0 if is_accepted else 1, done.stderr)
        return answer

    def equal(self, first: str, second: str, *flags: str) -> Any:
        answer = self.equiv(first, second, *flags)
        self.assertEqual(answer["verdict"], "equal", answer)
        return answer

    def differ(self, first: str, second: str, outcome: str, *flags: str) -> Any:
        answer = self.equiv(first, second, *flags)
        self.assertEqual(answer["verdict"], "undecided" if "false" in flags else "different", answer)
        self.assertRegex(" ".join(answer["outcome"]), outcome)
        return answer

    def doubt(self, first: str, second: str, reason: str, *flags: str) -> Any:
        answer = self.equiv(first, second, *flags, *UNCONFIRMED)
        self.assertEqual(answer["verdict"], "undecided", answer)
        self.assertRegex(answer.get("reason", answer.get("outcome"))[0], reason)
        return answer


class Edits(EquivTest):
    def test_temporaries_and_unrolling(self) -> None:
        answer = self.equal("axpy", "axpy_renamed")
        self.assertIn("x and y as one array", answer["covered"])
        self.assertIn("x and y do not overlap in part", answer["assumed"])
        self.equal("axpy", "axpy_unrolled")

    def test_tiling_and_fusion(self) -> None:
        self.assertIn("ldc >= n", self.equal("gemm", "gemm_tiled")["assumed"])
        self.equal("two_passes", "one_pass")

    def test_bit_tricks_and_loaded_subscripts(self) -> None:
        self.equal("middle", "middle_by_bits")
        self.equal("histogram", "histogram_by_pairs")

    def test_opt_ins(self) -> None:
        answer = self.equal("dot", "dot_in_halves", "--allow", "finite,reassociate,contract")
        self.assertEqual(answer["needs"], ["reassociate"])
        answer = self.differ("axpy", "axpy_fused", r"y\[0\]", "--allow", "finite", *UNCONFIRMED)
        self.assertEqual(answer["needs"], ["contract"])

    def test_facts(self) -> None:
        answer = self.equal("axpy", "axpy_without_tail", "--assume", "n % 2 == 0")
        self.assertEqual(answer["given"], ["n % 2 == 0 (from the command line)"])
        self.equal("two_passes", "one_pass_cached", "--disjoint", "x,y,z")
        self.equal("middle", "middle_overflowing", "--range", "x=-9:9", "--range", "y=0:2000000000")
        self.equal("axpy", "axpy_backwards", "--range", "n=-3:9")

    def test_one_way(self) -> None:
        self.assertRegex(self.equal("rectify_storing_all", "rectify")["one-way"][0], "writes x")


class Bounded(EquivTest):
    def test_only_on_request(self) -> None:
        self.assertEqual(self.equiv("axpy", "axpy_wrong_when_long")["verdict"], "equal-up-to")
        answer = self.equiv("gemm", "gemm_in_registers", "--up-to", "3")
        self.assertEqual((answer["verdict"], answer["up_to"]), ("equal-up-to", 3))
        self.assertRegex(answer["covered"][0], "every m, n, k up to 3, zero and all negative")

    def test_idle_loops_are_named(self) -> None:
        answer = self.equiv("axpy_unrolled", "axpy_backwards", "--up-to", "2")
        self.assertRegex(answer["warning"][0], r"runs the loop at .*plain.cpp:\d+")

    def test_no_size_is_no_proof(self) -> None:
        answer = self.equiv("axpy", "axpy_backwards", "--assume", "n > 9", "--up-to", "9")
        self.assertEqual(answer["verdict"], "undecided")

    def test_reads_need_a_shape(self) -> None:
        self.differ("find", "find_reading_all", r"reads x\[1\]", *UNCONFIRMED)
        answer = self.equiv("find", "find_reading_all", "--shape", "x=n", "--up-to", "6")
        self.assertEqual(answer["verdict"], "equal-up-to")


class Differences(EquivTest):
    def test_a_store_past_the_end_is_run(self) -> None:
        self.differ("axpy", "axpy_overrun", r"writes y\[0\].* fails.*compiled and run")

    def test_values_that_testing_misses(self) -> None:
        answer = self.differ("middle", "middle_with_needle", r"z\[0\]", *UNCONFIRMED)
        self.assertEqual(answer["arguments"]["x"]["elements"], {"0": str(0x12345678)})
        answer = self.differ("axpy", "axpy_wrong_when_negative", "writes", *UNCONFIRMED)
        self.assertEqual(answer["arguments"]["n"], "-77777")

    def test_what_else_shows(self) -> None:
        for first, second, outcome in [
            ("middle", "middle_overflowing", "is undefined"),
            ("rectify", "rectify_storing_all", "writes x"),
            ("rectify_storing_all", "rectify_losing_nan", r"x\[0\] differs"),
            ("axpy", "axpy_skipping_zero", r"y\[0\] differs"),
            ("gemm", "gemm_wrong_stride", r"reads a|c\[.* differs"),
            ("histogram", "histogram_losing_twins", r"counts\[.* differs"),
        ]:
            with self.subTest(second):
                self.differ(first, second, outcome, *UNCONFIRMED)

    def test_in_place(self) -> None:
        answer = self.differ("two_passes", "one_pass_cached", "differs", *UNCONFIRMED)
        self.assertEqual(answer["arguments"]["y"], {"same_as": "x"})


class Needles(EquivTest):
    file = "needles.cpp"

    def test_offsets_are_no_strides(self) -> None:
        for first, second in [
            ("shifted", "shifted_swapped"),
            ("echo", "echo_by_pairs"),
            ("swap_rows", "swap_rows_by_bits"),
            ("compact", "compact_clearing"),
        ]:
            with self.subTest(second):
                self.differ(first, second, r"y\[\d+\] differs", *UNCONFIRMED)
        self.equal("echo", "echo_by_pairs", "--assume", "delay >= 2")

    def test_negative_sizes(self) -> None:
        self.differ("clear", "clear_until", "miss its bound", *UNCONFIRMED)
        self.differ("clear", "clear_bytes", "may be negative", *UNCONFIRMED)
        self.equal("clear_until", "clear_bytes")

    def test_a_key_has_all_its_bits(self) -> None:
        self.assertEqual(self.equiv("mix", "mix_low_bits")["verdict"], "equal-up-to")
        self.equal("mix", "mix_low_bits", "--range", f"key=0:{2**56 - 1}")

    def test_an_infinite_literal_outlives_its_loop(self) -> None:
        answer = self.equiv("is_unseen", "is_unseen_never", "--allow", "finite")
        self.assertEqual(answer["verdict"], "equal-up-to")

    def test_openmp(self) -> None:
        self.doubt("scan", "scan_on_threads", "may conflict$")
        self.doubt("scan", "scan_on_lanes", "may conflict$")
        self.doubt("step", "step_on_threads", "when one array is passed twice")
        self.equal("step", "step_on_threads", "--disjoint", "x,y")
        answer = self.doubt("total", "total_on_threads", "another order")
        self.assertEqual(answer["needs"], ["reassociate"])


class Usage(EquivTest):
    def test_bad_input(self) -> None:
        self.write("k.cpp", "int t[4];\nvoid f(int n, short* x) {}\nvoid g(long n, short* x) {}\n"
                   "void h(int n, short* x) { t[0] = 1; }\n")  # fmt: skip
        pair = ("equiv", "k.cpp:f", "k.cpp:f")
        self.fails("expected FILE:NAME", "equiv", "k.cpp", "k.cpp:f")
        self.fails("parameter 1 is i32 and i64", "equiv", "k.cpp:f", "k.cpp:g")
        self.fails("no plain parameter", "equiv", "k.cpp:f", "k.cpp:h", code=1)
        self.fails("no opt-in 'fast'", *pair, "--allow", "fast")
        self.fails("no value of type i16", *pair, "--range", "x=0:40000")
        self.fails("no value lies", *pair, "--range", "x=1:0")
        self.fails("no array parameter 'n'", *pair, "--disjoint", "x,n")
        self.fails("no value for 'n'|contradicts", *pair, "--assume", "n > 4", "--assume", "n < 2")
        self.fails("--up-to", *pair, "--up-to", "-1")


@unittest.skipUnless(platform.machine() == "x86_64", "the kernels are for x86")
class Intrinsics(EquivTest):
    file = "x86.cpp"

    def test_the_sign_trick(self) -> None:
        answer = self.differ("dot8", "dot8_avx2", "returns .* and .* returns")
        self.assertEqual(list(answer["arguments"]["b"]["elements"].values()), ["-128"])
        self.equal("dot8", "dot8_avx2", "--range", "b=-127:127")

    def test_the_multiply_high(self) -> None:
        answer = self.differ("third", "third_sse", "out", "--range", "in=0:32768")
        self.assertEqual(list(answer["arguments"]["in"]["elements"].values()), ["32768"])
        self.equal("third", "third_sse", "--range", "in=0:32767")

    def test_two_widths(self) -> None:
        self.equal("leaky_sse", "leaky_avx2")


@unittest.skipUnless(platform.machine() == "x86_64", "the kernels are for x86")
class Demands(EquivTest):
    file = "demands.cpp"

    def test_alignment(self) -> None:
        self.doubt("clear", "clear_streaming_when_long", "unless --aligned")
        self.equal("clear", "clear_streaming_when_long", "--aligned")
        self.doubt("fill", "fill_aligned", "multiple of 16 bytes", "--aligned")
        answer = self.equal("fill_aligned", "fill_aligned", "--assume", "stride % 4 == 0")
        self.assertRegex(answer["assumed"][0], "y is aligned to 16 bytes")
        self.doubt("fill", "fill_through_a_local", "multiple of 16 bytes", "--aligned")

    def test_undefined_lanes(self) -> None:
        self.doubt("widen", "widen_by_a_cast", r"y\[4\] are not proved equal")
        self.equal("widen", "widen_and_fill")


@unittest.skipUnless(platform.machine() == "x86_64", "the kernels are for x86")
class Planted(EquivTest):
    file = "x86.cpp"

    def test_none_is_called_equal(self) -> None:
        tries_all = os.environ.get("LW_ALL_MISTAKES") == "1"
        for kernel, (twin, file, flags, mistakes) in SUBJECTS.items():
            flags = (*flags, "--up-to", "40")
            if tries_all:
                answer = self.equiv(twin, f"{KERNELS / file}:{kernel}", *flags)
                self.assertIn(answer["verdict"], ("equal", "equal-up-to"), answer)
                print(kernel, answer["verdict"])
            for old, new in mistakes if tries_all else mistakes[-1:]:
                with self.subTest(kernel=kernel, old=old, new=new):
                    self.write(file, planted((KERNELS / file).read_text(), kernel, old, new))
                    more = () if tries_all else UNCONFIRMED
                    answer = self.equiv(twin, f"{self.folder / file}:{kernel}", *flags, *more)
                    if tries_all:
                        print(f"  {new}: {answer['verdict']}", flush=True)
                    self.assertIn(answer["verdict"], ("different", "undecided"), answer)


if __name__ == "__main__":
    unittest.main()
