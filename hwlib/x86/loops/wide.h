// What loops over 64-bit elements need at this width. It follows words.h.

LW_FLOAT_LOOPS(F64, U64, pd, 0.0, 0.49999999999999994);
LW_MOVES(I64, SET64((long long){0}));
LW_MOVES(U64, SET64((long long){0}));
LW_WRAPPING(I64, 64);
LW_WRAPPING(U64, 64);
LW_SAME_BITS(I64, U64);
LW_ON(count_from, I64, 1, MM(add_epi64)(SET64({0}), LANES64));
LW_ON(count_from, U64, 1, MM(add_epi64)(SET64({0}), LANES64));
LW_SHIFTING(U64, 64, srl);

#if LW_AVX2
LW_SHIFTING_EACH(U64, U64, 64, srl);
#endif

#if LW_BITS == 512
LW_ON(wrapping_multiply, U64, 3, MM(mullo_epi64)({0}, {1}));
LW_SHIFTING(I64, 64, sra);
LW_SHIFTING_EACH(I64, I64, 64, sra);
#else
LW_HELPER(
    TAGGED(lw_multiply_epi64), "", PI TAGGED(lw_multiply_epi64)(PI a, PI b) {
      const PI crossed = MM(add_epi64)(MM(mul_epu32)(MM(srli_epi64)(a, 32), b),
                                       MM(mul_epu32)(a, MM(srli_epi64)(b, 32)));
      return MM(add_epi64)(MM(mul_epu32)(a, b), MM(slli_epi64)(crossed, 32));
    });
LW_ON(wrapping_multiply, I64, 3, TAGGED(lw_multiply_epi64)({0}, {1}), TAGGED(lw_multiply_epi64));
LW_ON(wrapping_multiply, U64, 3, TAGGED(lw_multiply_epi64)({0}, {1}), TAGGED(lw_multiply_epi64));

// Only the logical shifts exist. A negative number is inverted before and after.
#define LW_NEGATIVE64(a) MM(cmpgt_epi64)(SI(setzero)(), a)
#define LW_SHIFTED64 XOR(MM(srli_epi64)(XOR({0}, LW_NEGATIVE64({0})), {1}), LW_NEGATIVE64({0}))
LW_ON(shift_left, I64, 0.5, MM(slli_epi64)({0}, {1}));
LW_ON(shift_right, I64, 2, LW_SHIFTED64);
LW_ON(shift_first_left, I64, 1, ONLY_FIRST(64, MM(slli_epi64)({0}, {1}), {2}), FIRST64);
LW_ON(shift_first_right, I64, 3, ONLY_FIRST(64, LW_SHIFTED64, {2}), FIRST64);
LW_ON(wrapping_magnitude, I64, 2, MM(sub_epi64)(XOR({0}, LW_NEGATIVE64({0})), LW_NEGATIVE64({0})));

#define LW_EXTREMES64(V, a, b)                                            \
  LW_ON(minimum, V, 2, MM(blendv_epi8)({0}, {1}, MM(cmpgt_epi64)(a, b))); \
  LW_ON(maximum, V, 2, MM(blendv_epi8)({1}, {0}, MM(cmpgt_epi64)(a, b)))
LW_EXTREMES64(I64, {0}, {1});
LW_EXTREMES64(U64, BIASED64({0}), BIASED64({1}));
#endif
