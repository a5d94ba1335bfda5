// 32-bit values beside 64-bit ones without mask registers, at 128 or 256 bits. They sit in the low
// lanes of a 128-bit register. It follows lane_masks.h.

#define LW_FIRST_HALF(count) LOWER(FIRST32(count))
/// The lower words of the 64-bit lanes.
#define LW_LOW_WORDS(a)         \
  PICK(_mm_shuffle_epi32(a, 8), \
       _mm256_castsi256_si128(  \
           _mm256_permutevar8x32_epi32(a, _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0))), )

LW_ON(load, F32_BY64, 0.5, PICK(_mm_castsi128_ps(LOAD_8({0})), _mm_loadu_ps({0}), ));
LW_ON(store, F32_BY64, 1, PICK(STORE_8({0}, _mm_castps_si128({1})), _mm_storeu_ps({0}, {1}), ));
LW_ON(broadcast, F32_BY64, 0.5, _mm_set1_ps({0}));
LW_ON(copy, F32_BY64, 0, {0});
LW_ON(add, F32_BY64, 0.5, _mm_add_ps({0}, {1}));
LW_ON(subtract, F32_BY64, 0.5, _mm_sub_ps({0}, {1}));
LW_ON(multiply, F32_BY64, 0.5, _mm_mul_ps({0}, {1}));
LW_ON(divide, F32_BY64, 3, _mm_div_ps({0}, {1}));
LW_ON(square_root, F32_BY64, 3, _mm_sqrt_ps({0}));
LW_ON(minimum_or_second, F32_BY64, 0.5, _mm_min_ps({0}, {1}));
LW_ON(maximum_or_second, F32_BY64, 0.5, _mm_max_ps({0}, {1}));
LW_ON(negate, F32_BY64, 0.33, _mm_xor_ps({0}, _mm_set1_ps(-0.0f)));
LW_ON(magnitude, F32_BY64, 0.33, _mm_andnot_ps(_mm_set1_ps(-0.0f), {0}));
LW_ON2(blend, F32_BY64, BOOL_BY64, 2, _mm_blendv_ps({2}, {1}, _mm_castsi128_ps(LW_LOW_WORDS({0}))));
LW_ON2(convert, F64, F32_BY64, 1, MM(cvtps_pd)({0}));
LW_ON2(convert, F32_BY64, F64, 1, MM(cvtpd_ps)({0}));

#define LW_HALF_INTEGERS(V, sign)                                                               \
  LW_ON(load, V, 0.5, PICK(LOAD_8, LOAD_16, )({0}));                                            \
  LW_ON(store, V, 1, PICK(STORE_8, STORE_16, )({0}, {1}));                                      \
  LW_ON(broadcast, V, 0.5, _mm_set1_epi32((int){0}));                                           \
  LW_ON(copy, V, 0, {0});                                                                       \
  LW_ON(count_from, V, 1, _mm_add_epi32(_mm_set1_epi32((int){0}), _mm_setr_epi32(0, 1, 2, 3))); \
  LW_ON(wrapping_add, V, 0.33, _mm_add_epi32({0}, {1}));                                        \
  LW_ON(wrapping_subtract, V, 0.33, _mm_sub_epi32({0}, {1}));                                   \
  LW_ON(wrapping_multiply, V, 1, _mm_mullo_epi32({0}, {1}));                                    \
  LW_ON2(blend, V, BOOL_BY64, 2, _mm_blendv_epi8({2}, {1}, LW_LOW_WORDS({0})));                 \
  LW_ON2(convert, I64, V, 1, MM(cvtep##sign##32_epi64)({0}));                                   \
  LW_ON2(convert, U64, V, 1, MM(cvtep##sign##32_epi64)({0}));                                   \
  LW_ON2(convert, V, I64, 1, LW_LOW_WORDS({0}));                                                \
  LW_ON2(convert, V, U64, 1, LW_LOW_WORDS({0}))
LW_HALF_INTEGERS(I32_BY64, i);
LW_HALF_INTEGERS(U32_BY64, u);
LW_SAME_BITS(I32_BY64, U32_BY64);

LW_ON2(convert, F32_BY64, I32_BY64, 0.5, _mm_cvtepi32_ps({0}));
LW_ON2(convert, F64, I32_BY64, 1, MM(cvtepi32_pd)({0}));
LW_ON2(convert, I32_BY64, F64, 1, MM(cvttpd_epi32)({0}));
LW_ON2(convert_first, I32_BY64, F64, 2, _mm_and_si128(MM(cvttpd_epi32)({0}), LW_FIRST_HALF({1})),
       FIRST32);

// A double holds each of them exactly.
LW_FLOAT_TESTS(F32_BY64, BOOL_BY64, pd, MM(cvtps_pd)({0}), MM(cvtps_pd)({1}));
LW_FLOAT_TESTS(I32_BY64, BOOL_BY64, pd, MM(cvtepi32_pd)({0}), MM(cvtepi32_pd)({1}));
