// Comparisons, masks, blends, and the moves that a mask steers.
#pragma once

#include "../common/meanings.h"
#include "condition_meanings.h"
#include "rows.h"

#define LW_NOT(mask) "_mm256_xor_si256(" mask ", _mm256_set1_epi32(-1))"

constexpr const char* lanes_below32 = R"(static inline __m256i lw_lanes_below32(long long n) {
  const int count = n < 0 ? 0 : n > 8 ? 8 : (int)n;
  return _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
})";
constexpr const char* lanes_above32 = R"(static inline __m256i lw_lanes_above32(long long n) {
  const int last = n < 0 ? -1 : n > 8 ? 8 : (int)n;
  return _mm256_cmpgt_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), _mm256_set1_epi32(last));
})";
constexpr const char* lane_at32 = R"(static inline __m256i lw_lane_at32(long long n) {
  const int lane = n < 0 || n > 8 ? 8 : (int)n;
  return _mm256_cmpeq_epi32(_mm256_set1_epi32(lane), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
})";
constexpr const char* store_mask =
    R"(static inline void lw_store_mask(void* p, int count, int bits) {
  for (int i = 0; i < count; ++i) ((unsigned char*)p)[i] = (unsigned char)(bits >> i & 1);
})";

#define LW_LANES_64 "_mm256_setr_epi64x(0, 1, 2, 3)"
LW_ON(lanes_below, boolx8, 2, "lw_lanes_below32({0})", lanes_below32);
LW_ON(lanes_above, boolx8, 2, "lw_lanes_above32({0})", lanes_above32);
LW_ON(lanes_at, boolx8, 2, "lw_lane_at32({0})", lane_at32);
LW_ON(lanes_but, boolx8, 2, LW_NOT("lw_lane_at32({0})"), lane_at32);
LW_ON(lanes_below, boolx4, 2, "_mm256_cmpgt_epi64(_mm256_set1_epi64x({0}), " LW_LANES_64 ")");
LW_ON(lanes_above, boolx4, 2, "_mm256_cmpgt_epi64(" LW_LANES_64 ", _mm256_set1_epi64x({0}))");

#define LW_MASK(M, suffix, extend, negate)                                                         \
  LW_ON(both, M, 0.33, "_mm256_and_si256({0}, {1})");                                              \
  LW_ON(either, M, 0.33, "_mm256_or_si256({0}, {1})");                                             \
  LW_ON(opposite, M, 0.33, LW_NOT("{0}"));                                                         \
  LW_ON(copy, M, 0, "{0}");                                                                        \
  LW_ON(broadcast, M, 1, "_mm256_set1_epi32(-{0})");                                               \
  LW_ON2(blend, M, M, 1, "_mm256_blendv_epi8({2}, {1}, {0})");                                     \
  LW_ON(load_first, M, 20,                                                                         \
        negate "(_mm256_setzero_si256(), " extend                                                  \
               "(_mm256_castsi256_si128(lw_load_bytes({0}, {1}))))",                               \
        load_bytes);                                                                               \
  LW_ON(store_first, M, 8,                                                                         \
        "lw_store_mask({0}, {1}, _mm256_movemask_" #suffix "(_mm256_castsi256_" #suffix "({2})))", \
        store_mask)
LW_MASK(boolx8, ps, "_mm256_cvtepu8_epi32", "_mm256_sub_epi32");
LW_MASK(boolx4, pd, "_mm256_cvtepu8_epi64", "_mm256_sub_epi64");
LW_ON(load, boolx8, 1,
      "_mm256_sub_epi32(_mm256_setzero_si256(), "
      "_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i*)({0}))))");
LW_ON(load, boolx4, 1,
      "_mm256_sub_epi64(_mm256_setzero_si256(), _mm256_cvtepu8_epi64(_mm_loadu_si32({0})))");

#define LW_STEERED(V, M, suffix, pointer, first_lanes)                                      \
  LW_ON2(load_where, V, M, 1, "_mm256_maskload_" #suffix "(" pointer ", {1})");             \
  LW_ON2(store_where, V, M, 6, "_mm256_maskstore_" #suffix "(" pointer ", {1}, {2})");      \
  LW_ON2(load_first_where, V, M, 2,                                                         \
         "_mm256_maskload_" #suffix "(" pointer ", _mm256_and_si256({1}, lw_" #first_lanes  \
         "({2})))",                                                                         \
         first_lanes);                                                                      \
  LW_ON2(store_first_where, V, M, 7,                                                        \
         "_mm256_maskstore_" #suffix "(" pointer ", _mm256_and_si256({1}, lw_" #first_lanes \
         "({3})), {2})",                                                                    \
         first_lanes)
LW_STEERED(f32x8, boolx8, ps, "{0}", first_lanes32);
LW_STEERED(f64x4, boolx4, pd, "{0}", first_lanes64);
LW_STEERED(i32x8, boolx8, epi32, "{0}", first_lanes32);
LW_STEERED(u32x8, boolx8, epi32, "(int*)({0})", first_lanes32);

#define LW_COMPARISON(meaning, V, M, suffix, predicate) \
  LW_ON2(meaning, V, M, 0.5,                            \
         "_mm256_cast" #suffix "_si256(_mm256_cmp_" #suffix "({0}, {1}, " #predicate "))")
#define LW_FLOATS(V, M, suffix)                      \
  LW_COMPARISON(less, V, M, suffix, _CMP_LT_OQ);     \
  LW_COMPARISON(at_most, V, M, suffix, _CMP_LE_OQ);  \
  LW_COMPARISON(greater, V, M, suffix, _CMP_GT_OQ);  \
  LW_COMPARISON(at_least, V, M, suffix, _CMP_GE_OQ); \
  LW_COMPARISON(equal, V, M, suffix, _CMP_EQ_OQ);    \
  LW_COMPARISON(unequal, V, M, suffix, _CMP_NEQ_UQ); \
  LW_ON2(blend, V, M, 1, "_mm256_blendv_" #suffix "({2}, {1}, _mm256_castsi256_" #suffix "({0}))")
LW_FLOATS(f32x8, boolx8, ps);
LW_FLOATS(f64x4, boolx4, pd);

#define LW_INTEGERS(V, a, b)                                                  \
  LW_ON2(less, V, boolx8, 0.5, "_mm256_cmpgt_epi32(" b ", " a ")");           \
  LW_ON2(at_most, V, boolx8, 1, LW_NOT("_mm256_cmpgt_epi32(" a ", " b ")"));  \
  LW_ON2(greater, V, boolx8, 0.5, "_mm256_cmpgt_epi32(" a ", " b ")");        \
  LW_ON2(at_least, V, boolx8, 1, LW_NOT("_mm256_cmpgt_epi32(" b ", " a ")")); \
  LW_ON2(equal, V, boolx8, 0.5, "_mm256_cmpeq_epi32({0}, {1})");              \
  LW_ON2(unequal, V, boolx8, 1, LW_NOT("_mm256_cmpeq_epi32({0}, {1})"))
#define LW_BIASED(a) "_mm256_xor_si256(" a ", _mm256_set1_epi32(-2147483647 - 1))"
LW_INTEGERS(i32x8, "{0}", "{1}");
LW_INTEGERS(u32x8, LW_BIASED("{0}"), LW_BIASED("{1}"));

#define LW_BLEND(V, M) LW_ON2(blend, V, M, 1, "_mm256_blendv_epi8({2}, {1}, {0})")
LW_BLEND(i32x8, boolx8);
LW_BLEND(u32x8, boolx8);
LW_BLEND(i16x8, boolx8);
LW_BLEND(u16x8, boolx8);
LW_BLEND(i8x8, boolx8);
LW_BLEND(u8x8, boolx8);
LW_BLEND(i64x4, boolx4);

// 32-bit values beside 64-bit ones. A double holds each of them exactly.

#define LW_WIDENED(meaning, V, widen, predicate) \
  LW_ON2(meaning, V, boolx4, 2,                  \
         "_mm256_castpd_si256(_mm256_cmp_pd(" #widen "({0}), " #widen "({1}), " #predicate "))")
#define LW_HALF(V, widen)                     \
  LW_WIDENED(less, V, widen, _CMP_LT_OQ);     \
  LW_WIDENED(at_most, V, widen, _CMP_LE_OQ);  \
  LW_WIDENED(greater, V, widen, _CMP_GT_OQ);  \
  LW_WIDENED(at_least, V, widen, _CMP_GE_OQ); \
  LW_WIDENED(equal, V, widen, _CMP_EQ_OQ);    \
  LW_WIDENED(unequal, V, widen, _CMP_NEQ_UQ)
LW_HALF(f32x4, _mm256_cvtps_pd);
LW_HALF(i32x4, _mm256_cvtepi32_pd);
#define LW_HALF_MASK                                                                             \
  "_mm256_castsi256_si128(_mm256_permutevar8x32_epi32({0}, _mm256_setr_epi32(0, 2, 4, 6, 0, 0, " \
  "0, 0)))"
LW_ON2(blend, f32x4, boolx4, 2, "_mm_blendv_ps({2}, {1}, _mm_castsi128_ps(" LW_HALF_MASK "))");
LW_ON2(blend, i32x4, boolx4, 2, "_mm_blendv_epi8({2}, {1}, " LW_HALF_MASK ")");

#define LW_BROADCAST_WHERE(V, M, suffix)                                                     \
  LW_ON2(broadcast_where, V, M, 2,                                                           \
         "_mm256_testz_si256({1}, {1}) ? _mm256_setzero_" #suffix "() : _mm256_and_" #suffix \
         "(_mm256_set1_" #suffix "(*({0})), _mm256_castsi256_" #suffix "({1}))")
LW_BROADCAST_WHERE(f32x8, boolx8, ps);
LW_BROADCAST_WHERE(f64x4, boolx4, pd);
LW_ON2(broadcast_where, i32x8, boolx8, 2,
       "_mm256_testz_si256({1}, {1}) ? {1} : _mm256_and_si256(_mm256_set1_epi32(*({0})), {1})");

// Nothing masks a store of 8 or 16 bits.

constexpr const char* store_chosen =
    R"(/* Stores the low `size` bytes of the first `count` lanes, where the mask is set. */
static inline void lw_store_chosen(void* p, int count, int size, __m256i mask, __m256i a) {
  const int chosen = _mm256_movemask_ps(_mm256_castsi256_ps(mask));
  unsigned char bytes[32];
  _mm256_storeu_si256((__m256i*)bytes, a);
  for (int i = 0; i < count * size; ++i) {
    if (chosen >> (i / size) & 1) ((unsigned char*)p)[i] = bytes[i / size * 4 + i % size];
  }
})";
#define LW_STORE_CHOSEN(V, size)                                                             \
  LW_ON2(store_first_where, V, boolx8, 20, "lw_store_chosen({0}, {3}, " #size ", {1}, {2})", \
         store_chosen)
LW_STORE_CHOSEN(i16x8, 2);
LW_STORE_CHOSEN(u16x8, 2);
LW_STORE_CHOSEN(i8x8, 1);
LW_STORE_CHOSEN(u8x8, 1);
