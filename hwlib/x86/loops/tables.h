// Look-ups at clamped subscripts, at 256 or 512 bits. It follows words.h.

#define LW_WITHIN(places, last) \
  MM(min_epi32)(MM(max_epi32)(places, SI(setzero)()), MM(set1_epi32)(last))

#if LW_BITS == 512
#define LW_PICKED(suffix) _mm512_permutexvar_##suffix(LW_WITHIN({1}, {2}), {0})
#define LW_FIRST_PICKED(suffix) \
  _mm512_maskz_permutexvar_##suffix(FIRST(16, {3}), LW_WITHIN({1}, {2}), {0})
#define LW_FIRST_FLOATS_PICKED LW_FIRST_PICKED(ps)
#define LW_FIRST_WORDS_PICKED LW_FIRST_PICKED(epi32)
#define LW_GATHERED(suffix) _mm512_i32gather_##suffix(LW_WITHIN({1}, {2}), {0}, 4)
#else
#define LW_PICKED(suffix) _mm256_permutevar8x32_##suffix({0}, LW_WITHIN({1}, {2}))
#define LW_FIRST_FLOATS_PICKED AS_FLOATS(ps, ONLY_FIRST(32, AS_INTEGERS(ps, LW_PICKED(ps)), {3}))
#define LW_FIRST_WORDS_PICKED ONLY_FIRST(32, LW_PICKED(epi32), {3})
#define LW_GATHERED(suffix) _mm256_i32gather_##suffix({0}, LW_WITHIN({1}, {2}), 4)
#endif

#define LW_TABLE_OF(V, suffix, first_picked)               \
  LW_ON2(gather_clamped, V, I32, 10, LW_GATHERED(suffix)); \
  LW_ON2(pick_clamped, V, I32, 1, LW_PICKED(suffix));      \
  LW_ON2(pick_first_clamped, V, I32, 1.5, first_picked, FIRST32)
LW_TABLE_OF(F32, ps, LW_FIRST_FLOATS_PICKED);
LW_TABLE_OF(I32, epi32, LW_FIRST_WORDS_PICKED);
