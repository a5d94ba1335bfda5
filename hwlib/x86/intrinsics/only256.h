// The intrinsics that cross the halves of a 256-bit register. A widening cast, whose upper half is
// undefined, is printed as one that clears it.
#pragma once

#define LW_HALVES(V, W, kind, whole, half)                                                      \
  LW_REAL(_mm256_cast##kind##256_##kind##128, 0, convert<W, V>);                                \
  LW_REAL(_mm256_zext##kind##128_##kind##256, 0.33, convert_and_clear<V, W>);                   \
  LW_REAL_AS(_mm256_cast##kind##128_##kind##256, 0.33, _mm256_zext##kind##128_##kind##256({0}), \
             convert_and_clear<V, W>);                                                          \
  LW_REAL(_mm256_extractf128_##whole, 1, extract_part<W, V>);                                   \
  LW_REAL(_mm256_insertf128_##whole, 1, insert_part<V, W>);                                     \
  LW_REAL(_mm256_permute2f128_##whole, 1, choose_halves<V>);                                    \
  LW_REAL(_mm256_set_##half, 1, join_halves<V, W>)
LW_HALVES(F32, f32x4, ps, ps, m128);
LW_HALVES(F64, f64x2, pd, pd, m128d);
LW_HALVES(I32, i32x4, si, si256, m128i);
LW_REAL(_mm256_extracti128_si256, 1, extract_part<i32x4, I32>);
LW_REAL(_mm256_inserti128_si256, 1, insert_part<I32, i32x4>);
LW_REAL(_mm256_permute2x128_si256, 1, choose_halves<I32>);
LW_REAL(_mm256_broadcastsi128_si256, 1, repeat_row<I32, i32x4>);

LW_REAL(_mm256_permute4x64_pd, 1, permute_fours<F64>);
LW_REAL(_mm256_permute4x64_epi64, 1, permute_fours<I64>);
LW_REAL(_mm256_permutevar8x32_ps, 1, look_up<F32, I32>);
LW_REAL(_mm256_permutevar8x32_epi32, 1, look_up<I32, I32>);
LW_REAL(_mm256_broadcast_sd, 0.5, load_repeated<F64>);
LW_REAL(_mm256_broadcastsd_pd, 1, repeat_first<F64, f64x2>);
LW_REAL(_mm256_cvtss_f32, 0, first_lane<F32>);
LW_REAL(_mm256_cvtsd_f64, 0, first_lane<F64>);
LW_REAL(_mm256_extract_epi32, 2, extract_lane<I32>);
LW_REAL(_mm256_extract_epi64, 2, extract_lane<I64>);

LW_REAL(_mm256_set_ps, 7, from_8<F32, 7>);
LW_REAL(_mm256_setr_ps, 7, from_8<F32, 0>);
LW_REAL(_mm256_set_pd, 3, from_4<F64, 3>);
LW_REAL(_mm256_setr_pd, 3, from_4<F64, 0>);
LW_REAL(_mm256_set_epi32, 9, from_8<I32, 7>);
LW_REAL(_mm256_setr_epi32, 9, from_8<I32, 0>);
LW_REAL(_mm256_set_epi64x, 5, from_4<I64, 3>);
