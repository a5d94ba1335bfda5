// Integer arithmetic beyond that of arithmetic.h. Narrow rows that wrap do so as unsigned ones.
#pragma once

#include "../common/meanings.h"
#include "rows.h"

constexpr const char* divide_epu16 =
    R"(/* Granlund and Montgomery's division by multiplication, for 1 <= d <= 32767. */
static inline __m256i lw_divide_epu16(__m256i a, int d) {
  if (d == 1) return a;
  const int bits = 32 - __builtin_clz((unsigned)d - 1);
  const int factor = (int)((((1u << bits) - (unsigned)d) << 16) / (unsigned)d + 1);
  const __m256i high = _mm256_mulhi_epu16(a, _mm256_set1_epi16((short)factor));
  const __m256i half = _mm256_srli_epi16(_mm256_sub_epi16(a, high), 1);
  return _mm256_srli_epi16(_mm256_add_epi16(high, half), bits - 1);
})";
constexpr const char* divide_epi32 =
    R"(/* The quotient of two 32-bit integers, taken in double precision, truncates exactly. */
static inline __m256i lw_divide_epi32(__m256i a, int d) {
  const __m256d divisor = _mm256_set1_pd(d);
  const __m256d low = _mm256_div_pd(_mm256_cvtepi32_pd(_mm256_castsi256_si128(a)), divisor);
  const __m256d high = _mm256_div_pd(_mm256_cvtepi32_pd(_mm256_extracti128_si256(a, 1)), divisor);
  return _mm256_set_m128i(_mm256_cvttpd_epi32(high), _mm256_cvttpd_epi32(low));
})";

#define LW_BITWISE(V)                                        \
  LW_ON(bitwise_and, V, 0.33, "_mm256_and_si256({0}, {1})"); \
  LW_ON(bitwise_or, V, 0.33, "_mm256_or_si256({0}, {1})");   \
  LW_ON(bitwise_xor, V, 0.33, "_mm256_xor_si256({0}, {1})")
#define LW_UNARY(V, suffix)                                                               \
  LW_ON(wrapping_negate, V, 0.33, "_mm256_sub_" #suffix "(_mm256_setzero_si256(), {0})"); \
  LW_ON(bitwise_not, V, 0.33, "_mm256_xor_si256({0}, _mm256_set1_epi32(-1))")
#define LW_WRAPPING(V, suffix)                                      \
  LW_BITWISE(V);                                                    \
  LW_UNARY(V, suffix);                                              \
  LW_ON(wrapping_add, V, 0.33, "_mm256_add_" #suffix "({0}, {1})"); \
  LW_ON(wrapping_subtract, V, 0.33, "_mm256_sub_" #suffix "({0}, {1})")
#define LW_EXTREMES(V, suffix)                                \
  LW_ON(minimum, V, 0.5, "_mm256_min_" #suffix "({0}, {1})"); \
  LW_ON(maximum, V, 0.5, "_mm256_max_" #suffix "({0}, {1})")

LW_WRAPPING(i64x4, epi64);
LW_WRAPPING(u64x4, epi64);

LW_UNARY(i32x8, epi32);
LW_ON(wrapping_magnitude, i32x8, 0.5, "_mm256_abs_epi32({0})");
LW_ON(shift_left, i32x8, 0.5, "_mm256_slli_epi32({0}, {1})");
LW_ON(shift_right, i32x8, 0.5, "_mm256_srai_epi32({0}, {1})");
LW_ON(divide_by, i32x8, 16, "lw_divide_epi32({0}, {1})", divide_epi32);

LW_WRAPPING(u32x8, epi32);
LW_EXTREMES(u32x8, epu32);
LW_ON(wrapping_multiply, u32x8, 1, "_mm256_mullo_epi32({0}, {1})");
LW_ON(shift_left, u32x8, 0.5, "_mm256_slli_epi32({0}, {1})");
LW_ON(shift_right, u32x8, 0.5, "_mm256_srli_epi32({0}, {1})");

#define LW_SHIFT_FIRST(meaning, V, shift)                                               \
  LW_ON(meaning, V, 1, "_mm256_and_si256(" #shift "({0}, {1}), lw_first_lanes32({2}))", \
        first_lanes32)
LW_SHIFT_FIRST(shift_first_left, i32x8, _mm256_slli_epi32);
LW_SHIFT_FIRST(shift_first_left, u32x8, _mm256_slli_epi32);
LW_SHIFT_FIRST(shift_first_right, i32x8, _mm256_srai_epi32);
LW_SHIFT_FIRST(shift_first_right, u32x8, _mm256_srli_epi32);

LW_ON(wrapping_add, i32x4, 0.33, "_mm_add_epi32({0}, {1})");
LW_ON(wrapping_subtract, i32x4, 0.33, "_mm_sub_epi32({0}, {1})");
LW_ON(wrapping_multiply, i32x4, 1, "_mm_mullo_epi32({0}, {1})");

#define LW_COUNTING(V, prefix, ...)                                                           \
  LW_ON(count_from, V, 1,                                                                     \
        prefix "add_epi32(" prefix "set1_epi32((int){0}), " prefix "setr_epi32(" #__VA_ARGS__ \
               "))")
LW_COUNTING(i32x8, "_mm256_", 0, 1, 2, 3, 4, 5, 6, 7);
LW_COUNTING(u32x8, "_mm256_", 0, 1, 2, 3, 4, 5, 6, 7);
LW_COUNTING(i32x4, "_mm_", 0, 1, 2, 3);

LW_WRAPPING(u16x16, epi16);
LW_EXTREMES(u16x16, epu16);
LW_EXTREMES(i16x16, epi16);
LW_ON(wrapping_multiply, u16x16, 0.5, "_mm256_mullo_epi16({0}, {1})");
LW_ON(wrapping_magnitude, i16x16, 0.5, "_mm256_abs_epi16({0})");
LW_ON(shift_left, u16x16, 0.5, "_mm256_slli_epi16({0}, {1})");
LW_ON(shift_right, u16x16, 0.5, "_mm256_srli_epi16({0}, {1})");
LW_ON(shift_right, i16x16, 0.5, "_mm256_srai_epi16({0}, {1})");
LW_ON(divide_by, u16x16, 2, "lw_divide_epu16({0}, {1})", divide_epu16);

LW_WRAPPING(u8x32, epi8);
LW_EXTREMES(u8x32, epu8);
LW_EXTREMES(i8x32, epi8);

LW_EXTREMES(i16x8, epi32);
LW_EXTREMES(u16x8, epi32);
LW_EXTREMES(i8x8, epi32);
LW_EXTREMES(u8x8, epi32);
