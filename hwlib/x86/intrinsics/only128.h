// The intrinsics on single lanes, and others that only 128-bit registers have.
#pragma once

#define LW_SINGLE(V, kind)                         \
  LW_REAL(_mm_load_##kind, 0.5, load_low<V, 1>);   \
  LW_REAL(_mm_store_##kind, 1, store_low<V, 1>);   \
  LW_REAL(_mm_set_##kind, 1, set_first<V>);        \
  LW_REAL(_mm_move_##kind, 1, move_first<V>);      \
  LW_REAL(_mm_add_##kind, 0.5, add_first<V>);      \
  LW_REAL(_mm_sub_##kind, 0.5, subtract_first<V>); \
  LW_REAL(_mm_mul_##kind, 0.5, multiply_first<V>); \
  LW_REAL(_mm_div_##kind, 3, divide_first<V>);     \
  LW_REAL(_mm_min_##kind, 0.5, minimum_first<V>);  \
  LW_REAL(_mm_max_##kind, 0.5, maximum_first<V>)
LW_SINGLE(F32, ss);
LW_SINGLE(F64, sd);
LW_REAL(_mm_sqrt_ss, 3, square_root_first<F32>);
LW_REAL(_mm_cvtss_f32, 0, first_lane<F32>);
LW_REAL(_mm_cvtsd_f64, 0, first_lane<F64>);
LW_REAL(_mm_load1_ps, 1, load_repeated<F32>);
LW_REAL(_mm_load1_pd, 1, load_repeated<F64>);
LW_REAL(_mm_movehl_ps, 1, high_halves<F32>);
LW_REAL(_mm_movelh_ps, 1, low_halves<F32>);

LW_REAL(_mm_cvtsi128_si32, 1, first_lane<I32>);
LW_REAL(_mm_cvtsi128_si64, 1, first_lane<I64>);
LW_REAL(_mm_cvtsi32_si128, 1, set_first<I32>);
LW_REAL(_mm_cvtsi64_si128, 1, set_first<I64>);
LW_REAL_AS(_mm_loadl_epi64, 0.5, _mm_loadl_epi64((const __m128i*)({0})), load_low<I8, 8>);
LW_REAL_AS(_mm_storel_epi64, 1, _mm_storel_epi64((__m128i*)({0}), {1}), store_low<I8, 8>);
LW_REAL(_mm_extract_epi8, 1, extract_lane<U8, int>);
LW_REAL(_mm_extract_epi16, 1, extract_lane<U16, int>);
LW_REAL(_mm_extract_epi32, 1, extract_lane<I32>);
LW_REAL(_mm_extract_epi64, 1, extract_lane<I64>);
LW_REAL(_mm_insert_epi8, 2, insert_lane<I8, int>);
LW_REAL(_mm_insert_epi16, 2, insert_lane<I16, int>);
LW_REAL(_mm_insert_epi32, 2, insert_lane<I32>);
LW_REAL(_mm_insert_epi64, 2, insert_lane<I64>);

LW_REAL(_mm_set_ps, 3, from_4<F32, 3>);
LW_REAL(_mm_setr_ps, 3, from_4<F32, 0>);
LW_REAL(_mm_set_pd, 1, from_2<F64, 1>);
LW_REAL(_mm_setr_pd, 1, from_2<F64, 0>);
LW_REAL(_mm_set_epi32, 4, from_4<I32, 3>);
LW_REAL(_mm_setr_epi32, 4, from_4<I32, 0>);
LW_REAL(_mm_set_epi64x, 2, from_2<I64, 1>);

#define LW_NAMED_TESTS(V, kind)                        \
  LW_REAL(_mm_cmplt_##kind, 0.5, ones_if_less<V>);     \
  LW_REAL(_mm_cmple_##kind, 0.5, ones_if_at_most<V>);  \
  LW_REAL(_mm_cmpgt_##kind, 0.5, ones_if_greater<V>);  \
  LW_REAL(_mm_cmpge_##kind, 0.5, ones_if_at_least<V>); \
  LW_REAL(_mm_cmpeq_##kind, 0.5, ones_if_equal<V>);    \
  LW_REAL(_mm_cmpneq_##kind, 0.5, ones_if_unequal<V>); \
  LW_REAL(_mm_cmpord_##kind, 0.5, ones_if_ordered<V>); \
  LW_REAL(_mm_cmpunord_##kind, 0.5, ones_if_unordered<V>)
LW_NAMED_TESTS(F32, ps);
LW_NAMED_TESTS(F64, pd);
LW_REAL(_mm_cmplt_epi8, 0.5, minus_one_if_less<I8>);
LW_REAL(_mm_cmplt_epi16, 0.5, minus_one_if_less<I16>);
LW_REAL(_mm_cmplt_epi32, 0.5, minus_one_if_less<I32>);

#if LW_AVX2
LW_NEEDING("fma", _mm_fmadd_ss, 0.5, fmadd_first<F32>);
LW_NEEDING("fma", _mm_fmadd_sd, 0.5, fmadd_first<F64>);
LW_NEEDING("avx", _mm_maskload_ps, 1, load_by_sign<F32, I32>);
LW_NEEDING("avx", _mm_maskload_pd, 1, load_by_sign<F64, I64>);
LW_NEEDING("avx", _mm_maskstore_ps, 6, store_by_sign<F32, I32>);
LW_NEEDING("avx", _mm_maskstore_pd, 6, store_by_sign<F64, I64>);
#endif
