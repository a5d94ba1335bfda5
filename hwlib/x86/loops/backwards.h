// Loads from the last element to the first, at 256 or 512 bits.

#include "../../common/strided.h"

// Flipping every bit of a word's place reverses the words; sparing the lowest keeps them in pairs.
#define LW_BACKWARDS(helper, flipped)                             \
  LW_HELPER(                                                      \
      helper, "", PI helper(const void* p) {                      \
        const PI words = SI(loadu)((const PI*)p);                 \
        const PI places = XOR(MM(set1_epi32)(flipped), LANES32);  \
        return PICK(, _mm256_permutevar8x32_epi32(words, places), \
                    _mm512_permutexvar_epi32(places, words));     \
      })
#define LW_WORDS_BACKWARDS TAGGED(lw_load_backwards32)
#define LW_PAIRS_BACKWARDS TAGGED(lw_load_backwards64)

LW_BACKWARDS(LW_WORDS_BACKWARDS, PICK(, 7, 15));
LW_BACKWARDS(LW_PAIRS_BACKWARDS, PICK(, 6, 14));
LW_ON(load_backwards, F32, 1, AS_FLOATS(ps, LW_WORDS_BACKWARDS({0})), LW_WORDS_BACKWARDS);
LW_ON(load_backwards, I32, 1, LW_WORDS_BACKWARDS({0}), LW_WORDS_BACKWARDS);
LW_ON(load_backwards, U32, 1, LW_WORDS_BACKWARDS({0}), LW_WORDS_BACKWARDS);
LW_ON(load_backwards, F64, 1, AS_FLOATS(pd, LW_PAIRS_BACKWARDS({0})), LW_PAIRS_BACKWARDS);
