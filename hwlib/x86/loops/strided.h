// Loads and stores that halve or double the density of elements, at 256 or 512 bits. Masks keep
// the loads from the elements that no lane takes.

#include "../../common/strided.h"

#if LW_BITS == 512
#define LW_SOME_WORDS(p, mask) _mm512_maskz_loadu_epi32(mask, p)
#define LW_EVEN_WORDS(low, high) _mm512_permutex2var_epi32(low, MM(slli_epi32)(LANES32, 1), high)
#define LW_PICK_WORDS(a, places) _mm512_permutexvar_epi32(places, a)
#define LW_HALF_ROW(p) _mm512_castsi256_si512(_mm256_loadu_si256((const __m256i*)(p)))
#define LW_BLOCKS_IN_TURNS(a, b, n) \
  _mm512_permutex2var_epi64(        \
      a, MM(add_epi64)(_mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11), _mm512_set1_epi64(4 * n)), b)
#else
#define LW_SOME_WORDS(p, mask) \
  _mm256_maskload_epi32(       \
      p, MM(sllv_epi32)(MM(set1_epi32)(mask), MM(sub_epi32)(MM(set1_epi32)(31), LANES32)))
#define LW_EVEN_WORDS(low, high) \
  _mm256_permute4x64_epi64(      \
      AS_INTEGERS(ps, MM(shuffle_ps)(AS_FLOATS(ps, low), AS_FLOATS(ps, high), 0x88)), 0xD8)
#define LW_PICK_WORDS(a, places) _mm256_permutevar8x32_epi32(a, places)
#define LW_HALF_ROW(p) _mm256_castsi128_si256(_mm_loadu_si128((const __m128i*)(p)))
#define LW_BLOCKS_IN_TURNS(a, b, n) _mm256_permute2x128_si256(a, b, 0x20 + 0x11 * n)
#endif

LW_HELPER(
    TAGGED(lw_load_every_other32), "", PI TAGGED(lw_load_every_other32)(const void* p) {
      const PI low = LW_SOME_WORDS((const int*)p, 0x5555);
      const PI high = LW_SOME_WORDS((const int*)p + PICK(, 8, 16), 0x5555);
      return LW_EVEN_WORDS(low, high);
    });
LW_HELPER(
    TAGGED(lw_load_each_twice32), "", PI TAGGED(lw_load_each_twice32)(const void* p) {
      return LW_PICK_WORDS(LW_HALF_ROW(p), MM(srli_epi32)(LANES32, 1));
    });
LW_HELPER(
    TAGGED(lw_load_rest_twice32), "", PI TAGGED(lw_load_rest_twice32)(const void* p) {
      const PI places = MM(srli_epi32)(MM(add_epi32)(LANES32, MM(set1_epi32)(1)), 1);
      return LW_PICK_WORDS(LW_SOME_WORDS((const int*)p, PICK(, 0x1F, 0x1FF)), places);
    });

#define LW_WORD_LOADS(meaning, helper)                        \
  LW_ON(meaning, F32, 2, AS_FLOATS(ps, helper({0})), helper); \
  LW_ON(meaning, I32, 2, helper({0}), helper);                \
  LW_ON(meaning, U32, 2, helper({0}), helper)
LW_WORD_LOADS(load_every_other, TAGGED(lw_load_every_other32));
LW_WORD_LOADS(load_each_twice, TAGGED(lw_load_each_twice32));
LW_WORD_LOADS(load_rest_twice, TAGGED(lw_load_rest_twice32));

#if LW_BITS == 512
LW_HELPER(
    lw_load_every_other16, "", __m512i lw_load_every_other16(const void* p) {
      const __m512i steps = _mm512_mullo_epi32(LANES32, _mm512_set1_epi32(0x40004));
      return _mm512_permutex2var_epi16(_mm512_maskz_loadu_epi16(0x55555555, p),
                                       _mm512_add_epi32(steps, _mm512_set1_epi32(0x20000)),
                                       _mm512_maskz_loadu_epi16(0x55555555, (const short*)p + 32));
    });
LW_ON(load_every_other, I16, 3, lw_load_every_other16({0}), lw_load_every_other16);
LW_ON(load_every_other, U16, 3, lw_load_every_other16({0}), lw_load_every_other16);
#endif

#define LW_TURNS(size) TAGGED(lw_store_in_turns##size)
#define LW_STORES_IN_TURNS(I, U, size)                                        \
  LW_HELPER(                                                                  \
      LW_TURNS(size), "", void LW_TURNS(size)(void* p, PI a, PI b) {          \
        const PI low = MM(unpacklo_epi##size)(a, b);                          \
        const PI high = MM(unpackhi_epi##size)(a, b);                         \
        SI(storeu)((PI*)p, LW_BLOCKS_IN_TURNS(low, high, 0));                 \
        SI(storeu)((PI*)p + 1, LW_BLOCKS_IN_TURNS(low, high, 1));             \
      });                                                                     \
  LW_ON(store_in_turns, I, 4, LW_TURNS(size)({0}, {1}, {2}), LW_TURNS(size)); \
  LW_ON(store_in_turns, U, 4, LW_TURNS(size)({0}, {1}, {2}), LW_TURNS(size))
LW_STORES_IN_TURNS(I8, U8, 8);
LW_STORES_IN_TURNS(I16, U16, 16);
LW_STORES_IN_TURNS(I32, U32, 32);
LW_ON(store_in_turns, F32, 4, LW_TURNS(32)({0}, AS_INTEGERS(ps, {1}), AS_INTEGERS(ps, {2})),
      LW_TURNS(32));
