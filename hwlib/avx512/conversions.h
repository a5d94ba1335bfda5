// Conversions between rows of one length, the result's first, where the intrinsics are described
// on other signs or C leaves some values undefined. Also the reductions under their usual names.
#pragma once

/// `i` and `u` are the narrow rows, `I` and `U` the wide ones.
#define LW_RESIZES(i, u, from, I, U, to)                        \
  LW_REAL(_mm512_cvtepi##to##_epi##from, 2, convert<i, I>);     \
  LW_ON2(convert, i, U, 2, _mm512_cvtepi##to##_epi##from({0})); \
  LW_ON2(convert, u, I, 2, _mm512_cvtepi##to##_epi##from({0})); \
  LW_ON2(convert, u, U, 2, _mm512_cvtepi##to##_epi##from({0})); \
  LW_ON2(convert, U, i, 1, _mm512_cvtepi##from##_epi##to({0})); \
  LW_ON2(convert, U, u, 1, _mm512_cvtepu##from##_epi##to({0}))
LW_RESIZES(i8x32, u8x32, 8, I16, U16, 16);
LW_RESIZES(i8x16, u8x16, 8, I32, U32, 32);
LW_RESIZES(i16x16, u16x16, 16, I32, U32, 32);
LW_RESIZES(i32x8, u32x8, 32, I64, U64, 64);
LW_SAME_BITS(i8x16, u8x16);
LW_SAME_BITS(i8x32, u8x32);
LW_SAME_BITS(i16x16, u16x16);
LW_ON2(convert, u16x16, u8x16, 1, _mm256_cvtepu8_epi16({0}));

LW_REAL(_mm512_cvtepu32_ps, 0.5, convert<F32, U32>);
LW_REAL(_mm512_cvtepu32_pd, 1, convert<F64, u32x8>);
LW_REAL(_mm512_cvtepi64_pd, 0.5, convert<F64, I64>);
LW_REAL(_mm512_cvtepu64_pd, 0.5, convert<F64, U64>);
LW_REAL(_mm512_cvtepi64_ps, 1, convert<f32x8, I64>);
LW_REAL(_mm512_cvtepu64_ps, 1, convert<f32x8, U64>);
LW_TRUNCATES(U32, _mm512_cvttps_epu32({0}));

/// `zeroing` does the last step under a mask, from this `operand`.
#define LW_TRUNCATES_UNDER(V, W, lanes, plain, zeroing, operand)                                  \
  LW_ON2(convert, V, W, 2, plain(operand));                                                       \
  LW_ON2(convert_first, V, W, 2, zeroing(FIRST(lanes, {1}), operand), lw_first_bits);             \
  LW_DECLARE(LW_NAME2(truncate_where, V, W), (truncate_where<V, boolx##lanes, W>), 2,             \
             zeroing({1}, operand));                                                              \
  LW_DECLARE(LW_NAME2(truncate_first_where, V, W), (truncate_first_where<V, boolx##lanes, W>), 3, \
             zeroing(FIRST_WHERE(lanes, {1}, {2}), operand), lw_first_bits)
#define LW_TRUNCATES_WITH(V, W, lanes, name, operand) \
  LW_TRUNCATES_UNDER(V, W, lanes, _mm512_##name, _mm512_maskz_##name, operand)
LW_TRUNCATES_WITH(i32x8, F64, 8, cvttpd_epi32, {0});
LW_TRUNCATES_WITH(i64x8, F64, 8, cvttpd_epi64, {0});

#define LW_BESIDE_FLOATS(V, sign, size)                                                    \
  LW_ON2(convert, F32, V, 1.5, _mm512_cvtepi32_ps(_mm512_cvtep##sign##size##_epi32({0}))); \
  LW_TRUNCATES_WITH(V, F32, 16, cvtepi32_epi##size, _mm512_cvttps_epi32({0}))
LW_BESIDE_FLOATS(i16x16, i, 16);
LW_BESIDE_FLOATS(u16x16, u, 16);
LW_BESIDE_FLOATS(i8x16, i, 8);
LW_BESIDE_FLOATS(u8x16, u, 8);

// Compilers choose the order of these for themselves, so they are printed as helpers that do not.
#define LW_REDUCE(name, meaning, V) \
  LW_DECLARE(_mm512_reduce_##name, (meaning<V>), 4, lw_##meaning##_##V({0}), lw_##meaning##_##V)
LW_REDUCE(add_ps, sum_of, f32x16);
LW_REDUCE(min_ps, least_of, f32x16);
LW_REDUCE(max_ps, greatest_of, f32x16);
LW_REDUCE(add_pd, sum_of, f64x8);
LW_REDUCE(add_epi32, wrapping_sum_of, i32x16);
LW_REDUCE(add_epi64, wrapping_sum_of, i64x8);
