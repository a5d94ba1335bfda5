// Conversions between rows of one length, the result's first.
#pragma once

#include "../common/meanings.h"
#include "condition_meanings.h"
#include "rows.h"

#define LW_SAME_BITS(V, W)         \
  LW_ON2(convert, V, W, 0, "{0}"); \
  LW_ON2(convert, W, V, 0, "{0}")
LW_SAME_BITS(i64x4, u64x4);
LW_SAME_BITS(i32x8, u32x8);
LW_SAME_BITS(i16x16, u16x16);
LW_SAME_BITS(i8x32, u8x32);

#define LW_EXTENDS(V, W, narrowing) \
  LW_ON2(convert, W, V, 0, "{0}");  \
  LW_ON2(convert, V, W, 1, narrowing)
#define LW_TRUNCATES(V, truncated)                                                             \
  LW_ON2(convert, V, f32x8, 0.5, truncated);                                                   \
  LW_ON2(convert_first, V, f32x8, 1, "_mm256_and_si256(" truncated ", lw_first_lanes32({1}))", \
         first_lanes32);                                                                       \
  LW_ON2(truncate_where, V, boolx8, 1, "_mm256_and_si256(" truncated ", {1})");                \
  LW_ON2(truncate_first_where, V, boolx8, 2,                                                   \
         "_mm256_and_si256(" truncated ", _mm256_and_si256({1}, lw_first_lanes32({2})))",      \
         first_lanes32)
LW_TRUNCATES(i32x8, "_mm256_cvttps_epi32({0})");

#define LW_EXTENDS_TO_32(V, before, after)                  \
  LW_EXTENDS(V, i32x8, before "{0}" after);                 \
  LW_EXTENDS(V, u32x8, before "{0}" after);                 \
  LW_TRUNCATES(V, before "_mm256_cvttps_epi32({0})" after); \
  LW_ON2(convert, f32x8, V, 0.5, "_mm256_cvtepi32_ps({0})")
LW_EXTENDS_TO_32(i16x8, "_mm256_srai_epi32(_mm256_slli_epi32(", ", 16), 16)");
LW_EXTENDS_TO_32(u16x8, "_mm256_and_si256(", ", _mm256_set1_epi32(0xFFFF))");
LW_EXTENDS_TO_32(i8x8, "_mm256_srai_epi32(_mm256_slli_epi32(", ", 24), 24)");
LW_EXTENDS_TO_32(u8x8, "_mm256_and_si256(", ", _mm256_set1_epi32(0xFF))");

#define LW_EXTENDS_TO_16(V, narrowing) \
  LW_EXTENDS(V, i16x16, narrowing);    \
  LW_EXTENDS(V, u16x16, narrowing)
LW_EXTENDS_TO_16(i8x16, "_mm256_srai_epi16(_mm256_slli_epi16({0}, 8), 8)");
LW_EXTENDS_TO_16(u8x16, "_mm256_and_si256({0}, _mm256_set1_epi16(0xFF))");

LW_ON2(convert, f32x8, i32x8, 0.5, "_mm256_cvtepi32_ps({0})");
LW_ON2(convert, f64x4, f32x4, 1, "_mm256_cvtps_pd({0})");
LW_ON2(convert, f32x4, f64x4, 1, "_mm256_cvtpd_ps({0})");
LW_ON2(convert, f32x4, i32x4, 0.5, "_mm_cvtepi32_ps({0})");
LW_ON2(convert, f64x4, i32x4, 1, "_mm256_cvtepi32_pd({0})");
LW_ON2(convert, i64x4, i32x4, 1, "_mm256_cvtepi32_epi64({0})");

LW_ON2(convert, i32x4, f64x4, 1, "_mm256_cvttpd_epi32({0})");
LW_ON2(convert_first, i32x4, f64x4, 2,
       "_mm_and_si128(_mm256_cvttpd_epi32({0}), _mm256_castsi256_si128(lw_first_lanes32({1})))",
       first_lanes32);

LW_ON2(convert, i32x8, boolx8, 0.5, "_mm256_srli_epi32({0}, 31)");
LW_ON2(convert, u32x8, boolx8, 0.5, "_mm256_srli_epi32({0}, 31)");
#define LW_NONZERO(V)        \
  LW_ON2(                    \
      convert, boolx8, V, 1, \
      "_mm256_xor_si256(_mm256_cmpeq_epi32({0}, _mm256_setzero_si256()), _mm256_set1_epi32(-1))")
LW_NONZERO(i32x8);
LW_NONZERO(u32x8);
LW_NONZERO(u8x8);
LW_NONZERO(i8x8);
