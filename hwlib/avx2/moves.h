// Copies, gathers, and the loads and stores of the rows that arithmetic.h leaves out.
#pragma once

#include "../common/meanings.h"
#include "rows.h"

constexpr const char* store_bytes =
    R"(/* Stores the low `size` bytes of the first `count` lanes, which are `width` bytes wide. */
static inline void lw_store_lanes(void* p, int count, int size, int width, __m256i a) {
  unsigned char bytes[32];
  _mm256_storeu_si256((__m256i*)bytes, a);
  for (int i = 0; i < count * size; ++i) ((unsigned char*)p)[i] = bytes[i / size * width + i % size];
})";
constexpr const char* first_bytes = R"(static inline __m256i lw_first_bytes(int count) {
  const __m256i places = _mm256_setr_epi64x(0x0706050403020100, 0x0F0E0D0C0B0A0908,
                                            0x1716151413121110, 0x1F1E1D1C1B1A1918);
  return _mm256_cmpgt_epi8(_mm256_set1_epi8((char)count), places);
})";
constexpr const char* pack_32_to_16 = R"(static inline __m128i lw_pack_32_to_16(__m256i a) {
  const __m256i low = _mm256_and_si256(a, _mm256_set1_epi32(0xFFFF));
  return _mm_packus_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1));
})";
constexpr const char* pack_32_to_8 = R"(static inline __m128i lw_pack_32_to_8(__m256i a) {
  const __m256i low = _mm256_shuffle_epi8(a, _mm256_set1_epi32(0x0C080400));
  return _mm_unpacklo_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1));
})";
constexpr const char* pack_16_to_8 = R"(static inline __m128i lw_pack_16_to_8(__m256i a) {
  const __m256i low = _mm256_and_si256(a, _mm256_set1_epi16(0xFF));
  return _mm_packus_epi16(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1));
})";

#define LW_WHOLE_INTEGERS(V)                                        \
  LW_ON(load, V, 0.5, "_mm256_loadu_si256((const __m256i*)({0}))"); \
  LW_ON(store, V, 1, "_mm256_storeu_si256((__m256i*)({0}), {1})");  \
  LW_ON(copy, V, 0, "{0}")

#define LW_WHOLE_64(V)                                                                             \
  LW_WHOLE_INTEGERS(V);                                                                            \
  LW_ON(broadcast, V, 0.5, "_mm256_set1_epi64x((long long){0})");                                  \
  LW_ON(load_first, V, 1, "_mm256_maskload_epi64((const long long*)({0}), lw_first_lanes64({1}))", \
        first_lanes64);                                                                            \
  LW_ON(store_first, V, 6,                                                                         \
        "_mm256_maskstore_epi64((long long*)({0}), lw_first_lanes64({1}), {2})", first_lanes64);   \
  LW_ON(keep_first, V, 1, "_mm256_blendv_epi8({1}, {0}, lw_first_lanes64({2}))", first_lanes64)
LW_WHOLE_64(i64x4);
LW_WHOLE_64(u64x4);

LW_WHOLE_INTEGERS(u32x8);
LW_ON(broadcast, u32x8, 0.5, "_mm256_set1_epi32((int){0})");
LW_ON(load_first, u32x8, 1, "_mm256_maskload_epi32((const int*)({0}), lw_first_lanes32({1}))",
      first_lanes32);
LW_ON(store_first, u32x8, 6, "_mm256_maskstore_epi32((int*)({0}), lw_first_lanes32({1}), {2})",
      first_lanes32);

#define LW_WHOLE_NARROW(V, size, broadcast_form)                                           \
  LW_WHOLE_INTEGERS(V);                                                                    \
  LW_ON(broadcast, V, 0.5, broadcast_form);                                                \
  LW_ON(keep_first, V, 2, "_mm256_blendv_epi8({1}, {0}, lw_first_bytes(" #size " * {2}))", \
        first_bytes);                                                                      \
  LW_ON(load_first, V, 20, "lw_load_bytes({0}, " #size " * {1})", load_bytes);             \
  LW_ON(store_first, V, 20, "lw_store_lanes({0}, {1}, " #size ", " #size ", {2})", store_bytes)
LW_WHOLE_NARROW(i16x16, 2, "_mm256_set1_epi16((short){0})");
LW_WHOLE_NARROW(u16x16, 2, "_mm256_set1_epi16((short){0})");
LW_WHOLE_NARROW(i8x32, 1, "_mm256_set1_epi8((char){0})");
LW_WHOLE_NARROW(u8x32, 1, "_mm256_set1_epi8((char){0})");

#define LW_EXTENDED(V, size, width, extend, load_half, store_half, pack, broadcast_form)           \
  LW_ON(load, V, 1, extend "(" load_half "((const __m128i*)({0})))");                              \
  LW_ON(store, V, 2, store_half "((__m128i*)({0}), lw_" #pack "({1}))", pack);                     \
  LW_ON(load_first, V, 20, extend "(_mm256_castsi256_si128(lw_load_bytes({0}, " #size " * {1})))", \
        load_bytes);                                                                               \
  LW_ON(store_first, V, 20, "lw_store_lanes({0}, {1}, " #size ", " #width ", {2})", store_bytes);  \
  LW_ON(broadcast, V, 0.5, broadcast_form);                                                        \
  LW_ON(copy, V, 0, "{0}")
LW_EXTENDED(i16x8, 2, 4, "_mm256_cvtepi16_epi32", "_mm_loadu_si128", "_mm_storeu_si128",
            pack_32_to_16, "_mm256_set1_epi32({0})");
LW_EXTENDED(u16x8, 2, 4, "_mm256_cvtepu16_epi32", "_mm_loadu_si128", "_mm_storeu_si128",
            pack_32_to_16, "_mm256_set1_epi32({0})");
LW_EXTENDED(i8x8, 1, 4, "_mm256_cvtepi8_epi32", "_mm_loadl_epi64", "_mm_storel_epi64", pack_32_to_8,
            "_mm256_set1_epi32({0})");
LW_EXTENDED(u8x8, 1, 4, "_mm256_cvtepu8_epi32", "_mm_loadl_epi64", "_mm_storel_epi64", pack_32_to_8,
            "_mm256_set1_epi32({0})");
LW_EXTENDED(i8x16, 1, 2, "_mm256_cvtepi8_epi16", "_mm_loadu_si128", "_mm_storeu_si128",
            pack_16_to_8, "_mm256_set1_epi16((short){0})");
LW_EXTENDED(u8x16, 1, 2, "_mm256_cvtepu8_epi16", "_mm_loadu_si128", "_mm_storeu_si128",
            pack_16_to_8, "_mm256_set1_epi16((short){0})");

#define LW_FIRST_4 "_mm256_castsi256_si128(lw_first_lanes32({1}))"
LW_ON(load, f32x4, 0.5, "_mm_loadu_ps({0})");
LW_ON(store, f32x4, 1, "_mm_storeu_ps({0}, {1})");
LW_ON(load_first, f32x4, 1, "_mm_maskload_ps({0}, " LW_FIRST_4 ")", first_lanes32);
LW_ON(store_first, f32x4, 6, "_mm_maskstore_ps({0}, " LW_FIRST_4 ", {2})", first_lanes32);
LW_ON(broadcast, f32x4, 0.5, "_mm_set1_ps({0})");
LW_ON(load, i32x4, 0.5, "_mm_loadu_si128((const __m128i*)({0}))");
LW_ON(store, i32x4, 1, "_mm_storeu_si128((__m128i*)({0}), {1})");
LW_ON(load_first, i32x4, 1, "_mm_maskload_epi32({0}, " LW_FIRST_4 ")", first_lanes32);
LW_ON(store_first, i32x4, 6, "_mm_maskstore_epi32({0}, " LW_FIRST_4 ", {2})", first_lanes32);
LW_ON(broadcast, i32x4, 0.5, "_mm_set1_epi32({0})");

LW_ON(copy, f32x8, 0, "{0}");
LW_ON(copy, f64x4, 0, "{0}");
LW_ON(copy, i32x8, 0, "{0}");
LW_ON(copy, f32x4, 0, "{0}");
LW_ON(copy, i32x4, 0, "{0}");

LW_ON(keep_first, f32x8, 1,
      "_mm256_blendv_ps({1}, {0}, _mm256_castsi256_ps(lw_first_lanes32({2})))", first_lanes32);
LW_ON(keep_first, f64x4, 1,
      "_mm256_blendv_pd({1}, {0}, _mm256_castsi256_pd(lw_first_lanes64({2})))", first_lanes64);
#define LW_KEEP_FIRST_32(V) \
  LW_ON(keep_first, V, 1, "_mm256_blendv_epi8({1}, {0}, lw_first_lanes32({2}))", first_lanes32)
LW_KEEP_FIRST_32(i32x8);
LW_KEEP_FIRST_32(u32x8);
LW_KEEP_FIRST_32(i16x8);
LW_KEEP_FIRST_32(u16x8);
LW_KEEP_FIRST_32(i8x8);
LW_KEEP_FIRST_32(u8x8);

LW_ON2(gather, f32x8, i32x8, 8, "_mm256_i32gather_ps({0}, {1}, 4)");
LW_ON2(gather, i32x8, i32x8, 8, "_mm256_i32gather_epi32({0}, {1}, 4)");
LW_ON2(gather_first, f32x8, i32x8, 8,
       "_mm256_mask_i32gather_ps(_mm256_setzero_ps(), {0}, {1}, "
       "_mm256_castsi256_ps(lw_first_lanes32({2})), 4)",
       first_lanes32);
LW_ON2(gather_first, i32x8, i32x8, 8,
       "_mm256_mask_i32gather_epi32(_mm256_setzero_si256(), {0}, {1}, lw_first_lanes32({2}), 4)",
       first_lanes32);
