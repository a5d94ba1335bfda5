// The intrinsics at this width that move lanes within blocks of 128 bits, or repeat one.

#define LW_UNPACKS(V, suffix)                           \
  LW_REAL(MM(unpacklo_##suffix), 1, interleave_low<V>); \
  LW_REAL(MM(unpackhi_##suffix), 1, interleave_high<V>)
LW_UNPACKS(F32, ps);
LW_UNPACKS(F64, pd);
LW_UNPACKS(I8, epi8);
LW_UNPACKS(I16, epi16);
LW_UNPACKS(I32, epi32);
LW_UNPACKS(I64, epi64);

LW_REAL(MM(shuffle_ps), 1, shuffle_fours<F32>);
LW_REAL(MM(shuffle_pd), 1, shuffle_pairs<F64>);
LW_REAL(MM(moveldup_ps), 1, duplicate<F32, 0>);
LW_REAL(MM(movehdup_ps), 1, duplicate<F32, 1>);
LW_REAL(MM(movedup_pd), 1, duplicate<F64, 0>);
LW_REAL(MM(shuffle_epi8), 1, look_up_bytes<I8>);
LW_REAL(MM(shufflelo_epi16), 1, permute_half<I16, 0>);
LW_REAL(MM(shufflehi_epi16), 1, permute_half<I16, 1>);
LW_REAL_AS(MM(shuffle_epi32), 1, MM(shuffle_epi32)({0}, PICK(, , (_MM_PERM_ENUM)){1}),
           permute_fours<I32>);
LW_REAL(MM(alignr_epi8), 1, align_bytes<I8>);
LW_REAL(PICK(_mm_slli_si128, _mm256_slli_si256, _mm512_bslli_epi128), 1, bytes_up<I8>);
LW_REAL(PICK(_mm_srli_si128, _mm256_srli_si256, _mm512_bsrli_epi128), 1, bytes_down<I8>);

#if LW_BITS < 512
LW_REAL(MM(blend_epi16), 1, blend_by_bits<I16>);
#endif

#if LW_AVX2
LW_LATER("avx", MM(permute_ps), 1, permute_fours<F32>);
LW_LATER("avx", MM(permute_pd), 1, permute_pairs<F64>);
LW_LATER("avx2", MM(broadcastss_ps), 1, repeat_first<F32, f32x4>);
LW_LATER("avx2", MM(broadcastd_epi32), 1, repeat_first<I32, i32x4>);
#if LW_BITS < 512
LW_LATER("avx2", MM(blend_epi32), 0.33, blend_by_bits<I32>);
#endif
#endif
