// The intrinsics under a mask, and others that only 512-bit registers have here.
#pragma once

#define LW_MASKED(name, meaning, V, K, cycles)                  \
  LW_REAL(_mm512_mask_##name, cycles, meaning##_or_keep<V, K>); \
  LW_REAL(_mm512_maskz_##name, cycles, meaning##_or_clear<V, K>)
#define LW_MASKED_MOVES(V, K, suffix)       \
  LW_MASKED(mov_##suffix, move, V, K, 0.6); \
  LW_REAL(_mm512_mask_loadu_##suffix, 1, load_or_keep<V, K>)

#define LW_MASKED_FLOATS(V, K, kind)                             \
  LW_MASKED_MOVES(V, K, kind);                                   \
  LW_MASKED(add_##kind, add, V, K, 0.5);                         \
  LW_MASKED(sub_##kind, subtract, V, K, 0.5);                    \
  LW_MASKED(mul_##kind, multiply, V, K, 0.5);                    \
  LW_MASKED(div_##kind, divide, V, K, 11);                       \
  LW_MASKED(min_##kind, minimum, V, K, 0.5);                     \
  LW_MASKED(max_##kind, maximum, V, K, 0.5);                     \
  LW_REAL(_mm512_mask_fmadd_##kind, 0.5, fmadd_or_first<V, K>);  \
  LW_REAL(_mm512_mask3_fmadd_##kind, 0.5, fmadd_or_third<V, K>); \
  LW_REAL(_mm512_maskz_fmadd_##kind, 0.5, fmadd_or_clear<V, K>); \
  LW_REAL(_mm512_abs_##kind, 0.5, magnitude<V>);                 \
  LW_REAL(_mm512_roundscale_##kind, 1, round_by_mode<V>)
LW_MASKED_FLOATS(F32, boolx16, ps);
LW_MASKED_FLOATS(F64, boolx8, pd);

#define LW_MASKED_INTEGERS(V, U, K, size)                      \
  LW_MASKED_MOVES(V, K, epi##size);                            \
  LW_MASKED(add_epi##size, wrapping_add, V, K, 0.5);           \
  LW_MASKED(sub_epi##size, wrapping_subtract, V, K, 0.5);      \
  LW_REAL(_mm512_test_epi##size##_mask, 1, share_a_bit<V, K>); \
  LW_REAL(_mm512_rol_epi##size, 1, rotate_left<U>);            \
  LW_REAL(_mm512_alignr_epi##size, 1, align_lanes<V>)
LW_MASKED_INTEGERS(I32, U32, boolx16, 32);
LW_MASKED_INTEGERS(I64, U64, boolx8, 64);

#define LW_PERMUTES(V, W, suffix)                            \
  LW_REAL(_mm512_permutexvar_##suffix, 1, look_up_in<V, W>); \
  LW_REAL(_mm512_permutex2var_##suffix, 1, look_up_in_two<V, W>)
LW_PERMUTES(F32, I32, ps);
LW_PERMUTES(F64, I64, pd);
LW_PERMUTES(I32, I32, epi32);
LW_PERMUTES(I64, I64, epi64);
LW_REAL(_mm512_shuffle_f32x4, 1, shuffle_blocks<F32>);
LW_REAL(_mm512_shuffle_i32x4, 1, shuffle_blocks<I32>);
LW_REAL(_mm512_broadcast_f32x4, 1, repeat_row<F32, f32x4>);
LW_REAL(_mm512_broadcast_i32x4, 1, repeat_row<I32, i32x4>);
LW_REAL(_mm512_cvtss_f32, 0, first_lane<F32>);

#define LW_PART(V, W, kind, bits, shape, suffix)                    \
  LW_REAL(_mm512_cast##kind##512_##kind##bits, 0, convert<W, V>);   \
  LW_REAL(_mm512_extract##shape##_##suffix, 1, extract_part<W, V>); \
  LW_REAL(_mm512_insert##shape, 1, insert_part<V, W>)
LW_PART(F32, f32x8, ps, 256, f32x8, ps);
LW_PART(F32, f32x4, ps, 128, f32x4, ps);
LW_PART(F64, f64x4, pd, 256, f64x4, pd);
LW_PART(I64, i64x4, si, 256, i64x4, epi64);
LW_PART(I32, i32x4, si, 128, i32x4, epi32);

LW_REAL(_mm512_cvtsepi32_epi16, 2, saturate<i16x16, I32>);
LW_REAL(_mm512_cvtsepi32_epi8, 2, saturate<i8x16, I32>);
LW_REAL(_mm512_cvtsepi16_epi8, 2, saturate<i8x32, I16>);
LW_REAL(_mm512_cvtusepi32_epi16, 2, saturate_unsigned<u16x16, U32>);
LW_REAL(_mm512_cvtusepi32_epi8, 2, saturate_unsigned<u8x16, U32>);
LW_REAL(_mm512_cvtusepi16_epi8, 2, saturate_unsigned<u8x32, U16>);
