#!/usr/bin/env python3
"""The commands `port` and `lift`, and libraries for a source's own intrinsics."""

import subprocess
import unittest

from cli_test import TOOL, ToolTest

KERNEL = """\
#include <immintrin.h>

static __m128 twice(__m128 v) { return _mm_add_ps(v, v); }

void f(int n, const float* x, float* y) {
  int i = 0;
  for (; i + 4 <= n; i += 4) _mm_storeu_ps(y + i, twice(_mm_loadu_ps(x + i)));
  for (; i < n; ++i) y[i] = x[i] + x[i];
}
"""
BRANCHES = """\
#if defined(__SSE2__)
#include <emmintrin.h>
#define STEP 4
#else
#define STEP 1
#endif

void f(int n, float* y) {
  int i = 0;
#if defined(__AVX512F__)
#error not this one
#elif defined(__SSE2__) && !defined(SLOW)
  const __m128 two = _mm_set1_ps(2);
  for (; i + STEP <= n; i += STEP) _mm_storeu_ps(y + i, _mm_mul_ps(two, _mm_loadu_ps(y + i)));
#endif  // machines
  for (; i < n; ++i) y[i] *= 2;
}
"""
MASKED = """\
#include <immintrin.h>
#ifdef WIDE
void f(unsigned long n, const float* __restrict x, float* __restrict y) {
  for (unsigned long i = 0; i < n; i += 16) {
    const __mmask16 live = n - i >= 16 ? 0xffff : (1u << (n - i)) - 1;
    _mm512_mask_storeu_ps(y + i, live, _mm512_maskz_loadu_ps(live, x + i) * 3);
  }
}
#endif
"""
LIBRARY = """\
#include <loopwright/hardware.h>
constexpr lw::target vendor{.includes = "<vendor.h>"};
inline int larger(int a, int b) { return lw::max(a, b); }
constexpr lw::instruction vendor_max{larger};
"""
STRICT = ("-std=c++20", "-Wall", "-Wextra", "-Werror", "-c", "-o", "/dev/null")


class Porting(ToolTest):
    def tool(self, *arguments: str, code: int = 0) -> subprocess.CompletedProcess:
        done = subprocess.run([TOOL, *arguments], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, code, done.stderr)
        return done

    def builds(self, compiler: str, name: str) -> None:
        subprocess.run([compiler, *STRICT, name], cwd=self.folder, check=True)

    def test_beside_builds_on_both_architectures(self) -> None:
        self.write("k.cpp", KERNEL)
        self.tool("port", "k.cpp", "-k", "f", "-t", "neon", "--beside", "--disjoint", "x,y", "-i")
        self.assertRegex(self.read("k.cpp"), r"(?s)#if defined\(__aarch64__\).*vaddq_f32.*#else.*twice")
        self.builds("g++", "k.cpp")
        self.builds("aarch64-linux-gnu-g++", "k.cpp")

    def test_lift_writes_source_that_its_schedule_makes_fast(self) -> None:
        self.write("k.cpp", KERNEL)
        done = self.tool("lift", "k.cpp", "-k", "f", "-t", "avx2", "-o", "p.cpp", "--schedule", "p.lua")
        self.assertIn("apart", done.stderr)
        self.assertNotRegex(self.read("p.cpp"), "_mm_|twice|loopwright:")
        self.builds("g++", "p.cpp")
        self.assertIn("_mm256_add_ps", self.tool("apply", "p.cpp", "-s", "p.lua", "-t", "avx2").stdout)

    def test_branches_for_machines_give_way_and_others_stay(self) -> None:
        self.write("k.cpp", BRANCHES)
        self.tool("port", "k.cpp", "-k", "f", "-t", "neon", "-i")
        for flags, is_new in ((), True), (("-DSLOW",), False):
            text = subprocess.run(["aarch64-linux-gnu-g++", "-E", *flags, "k.cpp"], cwd=self.folder,
                                  capture_output=True, text=True, check=True).stdout
            self.assertEqual("vmulq_f32" in text[text.index("void f(int n"):], is_new)
        self.builds("g++", "k.cpp")
        self.builds("aarch64-linux-gnu-g++", "k.cpp")

    def test_a_masked_loop_under_a_condition(self) -> None:
        self.write("k.cpp", MASKED)
        done = self.tool("lift", "k.cpp", "-k", "f", "-t", "scalar", "--", "-DWIDE")
        self.assertRegex(done.stdout, r"\(n\); \+\+i\) \{\s*y\[i\] = x\[i\] \* 3.0f;\s*\}\s*\}")
        self.assertIn("still under '#if defined(WIDE)'", done.stderr)

    def test_a_failure_writes_nothing(self) -> None:
        self.write("k.cpp", KERNEL.replace("_mm_add_ps(v, v)", "_mm_rsqrt_ps(v)"))
        done = self.tool("port", "k.cpp", "-k", "f", "-t", "neon", "-o", "out.cpp", code=1)
        self.assertIn("'_mm_rsqrt_ps'", done.stderr)
        self.assertFalse((self.folder / "out.cpp").exists())

    def test_a_users_library_describes_a_macro(self) -> None:
        (self.folder / "vendor").mkdir()
        self.write("vendor/library.h", LIBRARY)
        self.write("vendor/vendor.h", "int opaque(int, int);\n#define vendor_max(a, b) opaque(a, b)\n")
        self.write("k.cpp", "#include <vendor.h>\n"
                   "void f(int n, int* y) { for (int i = 0; i < n; ++i) y[i] = vendor_max(y[i], 3); }\n")
        self.assertIn("max(y[i], 3)", self.tool("show", "k.cpp", "--from", "vendor").stdout)


if __name__ == "__main__":
    unittest.main()
