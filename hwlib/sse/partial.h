// Loads and stores of some of the lanes. SSE has none, so they go byte by byte.
#pragma once

LW_HELPER(
    lw_load_chosen_128,
    "/* Loads those of the first `count` words for which the mask is set, and clears the rest. "
    "*/\n",
    __m128i lw_load_chosen_128(const void* p, int count, __m128i mask) {
      const int chosen = _mm_movemask_ps(_mm_castsi128_ps(mask));
      unsigned char bytes[16] = {0};
      for (int i = 0; i < 4 * count; ++i) {
        if (chosen >> (i / 4) & 1) bytes[i] = ((const unsigned char*)p)[i];
      }
      return _mm_loadu_si128((const __m128i*)bytes);
    });

#define LW_AS_IS(a) a

/// `typed` and `untyped` cast from and to a register of integers.
#define LW_FIRST_LANES(V, size, typed, untyped)                            \
  LW_ON(load_first, V, 10, typed(LOAD_BYTES({0}, size* {1})), LOAD_BYTES); \
  LW_ON(store_first, V, 10, STORE_LANES({0}, {1}, size, size, untyped({2})), STORE_LANES)
#define LW_SOME_LANES(V, M, size, words, typed, untyped)                                    \
  LW_FIRST_LANES(V, size, typed, untyped);                                                  \
  LW_ON2(load_where, V, M, 16, typed(lw_load_chosen_128({0}, 4, {1})), lw_load_chosen_128); \
  LW_ON2(load_first_where, V, M, 16, typed(lw_load_chosen_128({0}, words* {2}, {1})),       \
         lw_load_chosen_128);                                                               \
  LW_ON2(store_first_where, V, M, 16, STORE_CHOSEN({0}, words* {3}, 4, {1}, untyped({2})),  \
         STORE_CHOSEN)
LW_SOME_LANES(f32x4, boolx4, 4, 1, _mm_castsi128_ps, _mm_castps_si128);
LW_SOME_LANES(i32x4, boolx4, 4, 1, LW_AS_IS, LW_AS_IS);
LW_SOME_LANES(u32x4, boolx4, 4, 1, LW_AS_IS, LW_AS_IS);
LW_SOME_LANES(f64x2, boolx2, 8, 2, _mm_castsi128_pd, _mm_castpd_si128);
LW_SOME_LANES(i64x2, boolx2, 8, 2, LW_AS_IS, LW_AS_IS);
LW_SOME_LANES(u64x2, boolx2, 8, 2, LW_AS_IS, LW_AS_IS);
LW_FIRST_LANES(f32x2, 4, _mm_castsi128_ps, _mm_castps_si128);
LW_FIRST_LANES(i32x2, 4, LW_AS_IS, LW_AS_IS);
LW_FIRST_LANES(u32x2, 4, LW_AS_IS, LW_AS_IS);
