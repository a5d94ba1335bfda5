"""One-token mistakes to plant in the kernels of x86.cpp and neon.cpp. Each changes some result."""

from typing import NamedTuple


class Subject(NamedTuple):
    """A tuned kernel, which with these flags equals its twin in x86.cpp."""

    twin: str
    file: str
    flags: tuple[str, ...]
    mistakes: list[tuple[str, str]]  # The first such text in the kernel, and what replaces it.


SUBJECTS = {
    "dot8_avx2": Subject(
        "dot8",
        "x86.cpp",
        ("--range", "b=-127:127"),
        [
            ("i + 32 <= n", "i + 31 <= n"),
            ("i += 32", "i += 16"),
            ("_mm256_sign_epi8(y, x)", "_mm256_sign_epi8(y, y)"),
            ("_mm256_sign_epi8(x, x)", "_mm256_sign_epi16(x, x)"),
            ("_mm256_add_epi32", "_mm256_add_epi16"),
            ("set1_epi16(1)", "set1_epi32(1)"),
            ("(sums, 1)", "(sums, 0)"),
            ("0xB1", "0xB0"),
            ("i < n; ++i", "i <= n; ++i"),
        ],
    ),
    "third_sse": Subject(
        "third",
        "x86.cpp",
        ("--range", "in=0:32767"),
        [
            ("21846", "21845"),
            ("21846", "21847"),
            ("_mm_mulhi_epu16", "_mm_mullo_epi16"),
            ("_mm_loadu_si128", "_mm_load_si128"),
            ("int i = 0", "int i = 1"),
        ],
    ),
    "blur_sse": Subject(
        "blur",
        "x86.cpp",
        (),
        [
            ("_mm_loadl_epi64", "_mm_loadu_si128"),
            ("_mm_storel_epi64", "_mm_storeu_si128"),
            ("(row + x + 2)", "(row + x + 1)"),
            ("_mm_add_epi16(l, r)", "_mm_add_epi8(l, r)"),
            ("set1_epi16(2)", "set1_epi16(1)"),
            ("_mm_packus_epi16", "_mm_packs_epi16"),
            ("y * stride", "y * w"),
            ("out + y * w", "out + y * h"),
        ],
    ),
    "distance_avx2": Subject(
        "distance",
        "x86.cpp",
        ("--allow", "contract,reassociate"),
        [
            ("_mm256_sub_ps", "_mm256_add_ps"),
            ("(b + i + 8)", "(b + i + 7)"),
            ("(e, e, high)", "(e, e, low)"),
            ("_mm256_fmadd_ps", "_mm256_fmsub_ps"),
            ("_mm_movehl_ps", "_mm_movelh_ps"),
            ("half, 1)));", "half, 2)));"),
        ],
    ),
    "leaky_sse": Subject(
        "leaky",
        "x86.cpp",
        (),
        [
            ("_mm_cmpgt_ps", "_mm_cmpge_ps"),
            ("_mm_andnot_ps", "_mm_and_ps"),
            ("_mm_min_ps", "_mm_max_ps"),
            ("x[i] > 0", "x[i] >= 0"),
            ("std::min", "std::fmin"),
        ],
    ),
    "change_avx2": Subject(
        "change",
        "x86.cpp",
        (),
        [
            ("_mm256_or_si256", "_mm256_and_si256"),
            ("_mm256_subs_epu8", "_mm256_subs_epi8"),
            ("_mm256_adds_epu8", "_mm256_add_epi8"),
            ("_mm256_avg_epu8", "_mm256_avg_epu16"),
            ("_mm256_cmpeq_epi8", "_mm256_cmpeq_epi16"),
            ("set1_epi8(77)", "set1_epi8(78)"),
            ("mean, 255", "mean, 254"),
        ],
    ),
    "tile_avx2": Subject(
        "tile",
        "x86.cpp",
        ("--allow", "contract"),
        [
            ("(a1, b0, c10)", "(a0, b0, c10)"),
            ("b += 16", "b += 8"),
            ("p < k", "p != k"),
            ("(c + ldc + 8), c11", "(c + ldc + 8), c10"),
            ("_mm256_storeu_ps(c + ldc,", "_mm256_storeu_ps(c - ldc,"),
        ],
    ),
    "dot8_neon": Subject(
        "dot8",
        "neon.cpp",
        (),
        [
            ("vget_high_s8(y)", "vget_low_s8(y)"),
            ("vdupq_n_s32(0)", "vdupq_n_s32(1)"),
            ("vld1q_s8(b + i)", "vld1q_s8(a + i)"),
            ("vaddvq_s32", "vmaxvq_s32"),
            ("i + 16 <= n", "i + 8 <= n"),
        ],
    ),
}


def planted(text: str, kernel: str, old: str, new: str) -> str:
    start = text.index(f" {kernel}(")
    at = text.index(old, start, text.index("\n}\n", start))
    return text[:at] + new + text[at + len(old) :]
