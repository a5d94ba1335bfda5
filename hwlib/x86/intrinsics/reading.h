// The intrinsics of this width that sources use, and that no schedule needs to write. As for
// aligned moves, the form of one that bypasses the caches is that of its plain relative.

LW_REAL_AS(MM(stream_ps), 1, MM(storeu_ps)({0}, {1}), store<F32>);
LW_REAL_AS(MM(stream_pd), 1, MM(storeu_pd)({0}, {1}), store<F64>);
LW_REAL_AS(SI(stream), 1, SI(storeu)((PI*)({0}), {1}), store<I32>);
LW_REAL_AS(SI(stream_load), 1, SI(loadu)((const PI*)({0})), load<I32>);

// What is undefined may as well be zero.
LW_REAL_AS(MM(undefined_ps), 1, MM(setzero_ps)(), zero<F32>);
LW_REAL_AS(MM(undefined_pd), 1, MM(setzero_pd)(), zero<F64>);

#define LW_SHIFTS_BY_ROW(U, size)                               \
  LW_REAL(MM(sll_epi##size), 1, logical_left_by_row<U, u64x2>); \
  LW_REAL(MM(srl_epi##size), 1, logical_right_by_row<U, u64x2>)
LW_SHIFTS_BY_ROW(U16, 16);
LW_SHIFTS_BY_ROW(U32, 32);
LW_SHIFTS_BY_ROW(U64, 64);
LW_REAL(MM(sra_epi16), 1, arithmetic_right_by_row<I16, u64x2>);
LW_REAL(MM(sra_epi32), 1, arithmetic_right_by_row<I32, u64x2>);

#if LW_AVX2
LW_LATER("avx", MM(permutevar_ps), 1, look_up_in_blocks<F32, I32>);
LW_LATER("avx2", MM(broadcastb_epi8), 1, repeat_first<I8, LW_PACKED(i8x16)>);
LW_LATER("avx2", MM(broadcastw_epi16), 1, repeat_first<I16, LW_PACKED(i16x8)>);
LW_LATER("avx2", MM(broadcastq_epi64), 1, repeat_first<I64, i64x2>);
#endif

#if LW_BITS < 512
LW_REAL_AS(SI(lddqu), 1, SI(lddqu)((const PI*)({0})), load<I32>);
LW_REAL_AS(SI(undefined), 1, SI(setzero)(), zero<I32>);
#endif

#if LW_BITS == 128
LW_REAL(_mm_set_ps1, 1, broadcast<F32>);
LW_REAL(_mm_set_pd1, 1, broadcast<F64>);
LW_REAL(_mm_load_ps1, 1, load_repeated<F32>);
LW_REAL(_mm_loaddup_pd, 1, load_repeated<F64>);
LW_REAL(_mm_loadu_si32, 1, load_low<I8, 4>);
LW_REAL(_mm_loadu_si64, 1, load_low<I8, 8>);
LW_REAL(_mm_storeu_si32, 1, store_low<I8, 4>);
LW_REAL(_mm_storeu_si64, 1, store_low<I8, 8>);
LW_REAL_AS(_mm_loadl_pi, 1, _mm_loadl_pi({0}, (const __m64*)({1})), load_half<F32, 0>);
LW_REAL_AS(_mm_loadh_pi, 1, _mm_loadh_pi({0}, (const __m64*)({1})), load_half<F32, 1>);
LW_REAL_AS(_mm_storel_pi, 1, _mm_storel_pi((__m64*)({0}), {1}), store_half<F32, 0>);
LW_REAL_AS(_mm_storeh_pi, 1, _mm_storeh_pi((__m64*)({0}), {1}), store_half<F32, 1>);
LW_REAL(_mm_loadl_pd, 1, load_half<F64, 0>);
LW_REAL(_mm_loadh_pd, 1, load_half<F64, 1>);
LW_REAL(_mm_storel_pd, 1, store_half<F64, 0>);
LW_REAL(_mm_storeh_pd, 1, store_half<F64, 1>);
LW_REAL(_mm_bslli_si128, 1, bytes_up<I8>);
LW_REAL(_mm_bsrli_si128, 1, bytes_down<I8>);
LW_REAL(_mm_set_epi16, 8, from_8<I16, 7>);
LW_REAL(_mm_setr_epi16, 8, from_8<I16, 0>);
LW_REAL(_mm_set_epi8, 16, from_16<I8, 15>);
LW_REAL(_mm_setr_epi8, 16, from_16<I8, 0>);
#if LW_AVX2
LW_NEEDING("avx2", _mm_maskload_epi32, 1, load_by_sign<I32, I32>);
LW_NEEDING("avx2", _mm_maskstore_epi32, 6, store_by_sign<I32, I32>);
#endif

#elif LW_BITS == 256
// The library has these names for moves that take a count of lanes.
#define LW_BY_SIGN(V, M, suffix)                                                                  \
  LW_REAL_AS(_mm256_maskload_##suffix##_as_written, 1, _mm256_maskload_##suffix({0}, {1}),        \
             load_by_sign<V, M>);                                                                 \
  LW_REAL_AS(_mm256_maskstore_##suffix##_as_written, 6, _mm256_maskstore_##suffix({0}, {1}, {2}), \
             store_by_sign<V, M>)
LW_BY_SIGN(F32, I32, ps);
LW_BY_SIGN(F64, I64, pd);
LW_BY_SIGN(I32, I32, epi32);
LW_REAL_AS(_mm256_broadcast_ps, 1, _mm256_broadcast_ps((const __m128*)({0})),
           load_repeated_row<F32, f32x4>);
LW_REAL(_mm256_setr_m128, 1, join_low_first<F32, f32x4>);
LW_REAL(_mm256_setr_m128i, 1, join_low_first<I32, i32x4>);
LW_REAL(_mm256_cvtsi256_si32, 1, first_lane<I32>);
LW_REAL(_mm256_extract_epi8, 2, extract_lane<U8, int>);
LW_REAL(_mm256_extract_epi16, 2, extract_lane<U16, int>);
LW_REAL(_mm256_insert_epi32, 2, insert_lane<I32>);
LW_REAL(_mm256_setr_epi64x, 5, from_4<I64, 0>);
LW_REAL(_mm256_set_epi16, 16, from_16<I16, 15>);
LW_REAL(_mm256_setr_epi16, 16, from_16<I16, 0>);
LW_REAL(_mm256_set_epi8, 32, from_32<I8, 31>);
LW_REAL(_mm256_setr_epi8, 32, from_32<I8, 0>);

#else
LW_REAL(_mm512_reduce_min_epi32, 4, least_of<I32>);
LW_REAL(_mm512_reduce_max_epi32, 4, greatest_of<I32>);
// Compilers differ on NaN and on zeros here, so these are not read.
#define LW_UNSETTLED(name, meaning)                                                  \
  constexpr lw::instruction name##_as_written {                                      \
    meaning<F32>, { .features = NEEDS, .form = #name "({0})", .own_rounding = true } \
  }
LW_UNSETTLED(_mm512_reduce_min_ps, least_of);
LW_UNSETTLED(_mm512_reduce_max_ps, greatest_of);

LW_REAL(_mm512_setzero, 1, zero<F32>);
LW_REAL(_mm512_setzero_epi32, 1, zero<I32>);
LW_REAL(_mm512_loadu_epi8, 1, load<I8>);
LW_REAL(_mm512_loadu_epi16, 1, load<I16>);
LW_REAL(_mm512_loadu_epi32, 1, load<I32>);
LW_REAL(_mm512_storeu_epi8, 1, store<I8>);
LW_REAL(_mm512_storeu_epi16, 1, store<I16>);
LW_REAL(_mm512_storeu_epi32, 1, store<I32>);
LW_REAL(_mm512_and_epi32, 1, bitwise_and<I32>);
LW_REAL(_mm512_or_epi32, 1, bitwise_or<I32>);
LW_REAL(_mm512_xor_epi32, 1, bitwise_xor<I32>);
LW_REAL(_mm512_extracti32x8_epi32, 1, extract_part<i32x8, I32>);
LW_REAL_AS(_mm512_castps256_ps512, 1, _mm512_zextps256_ps512({0}), convert_and_clear<F32, f32x8>);
LW_REAL_AS(_mm512_castsi256_si512, 1, _mm512_zextsi256_si512({0}), convert_and_clear<I32, i32x8>);
LW_REAL(_mm512_set_ps, 16, from_16<F32, 15>);
LW_REAL(_mm512_setr_ps, 16, from_16<F32, 0>);
LW_REAL(_mm512_set_epi32, 16, from_16<I32, 15>);
LW_REAL(_mm512_setr_epi32, 16, from_16<I32, 0>);
#endif
