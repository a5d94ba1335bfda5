// 16-bit floats beside floats of this width, 256 or 512 bits. They fill a register of half of it.

#define LW_HALF_PI PICK(, __m128i, __m256i)
#define LW_TO_F16(a) MM(cvtps_ph)(a, _MM_FROUND_TO_NEAREST_INT)

// The BF16 instruction would flush denormals.
#define TO_BF16 TAGGED(lw_cvtps_bf16)
LW_HELPER(
    TO_BF16, "/* Rounds to nearest, with ties to even. A NaN stays one. */\n",
    LW_HALF_PI TO_BF16(PS a) {
      const PI bits = AS_INTEGERS(ps, a);
      const PI odd = AND(MM(srli_epi32)(bits, 16), MM(set1_epi32)(1));
      const PI rounded = MM(add_epi32)(bits, MM(add_epi32)(odd, MM(set1_epi32)(0x7FFF)));
      const PS kept = NAN_WHERE(TEST(a, unord, _CMP_UNORD_Q, a), AS_FLOATS(ps, rounded));
      const PI high = MM(srli_epi32)(AS_INTEGERS(ps, kept), 16);
      return PICK(, _mm_packus_epi32(LOWER(high), UPPER(high)), _mm512_cvtepi32_epi16(high));
    });

#define LW_HALF_FLOATS(V)                                                                     \
  LW_ON(load, V, 0.5, PICK(, _mm_loadu_si128, _mm256_loadu_si256)((const LW_HALF_PI*)({0}))); \
  LW_ON(store, V, 1, PICK(, _mm_storeu_si128, _mm256_storeu_si256)((LW_HALF_PI*)({0}), {1})); \
  LW_ON(copy, V, 0, {0})
LW_HALF_FLOATS(F16_BY32);
LW_HALF_FLOATS(BF16_BY32);
LW_ON(broadcast, F16_BY32, 2, LW_TO_F16(MM(set1_ps)((float){0})));
LW_ON(broadcast, BF16_BY32, 4, TO_BF16(MM(set1_ps)((float){0})), TO_BF16);
LW_ON2(convert, F16_BY32, F32, 1, LW_TO_F16({0}));
LW_ON2(convert, BF16_BY32, F32, 4, TO_BF16({0}), TO_BF16);
LW_ON2(convert, F32, BF16_BY32, 1, AS_FLOATS(ps, MM(slli_epi32)(MM(cvtepu16_epi32)({0}), 16)));
