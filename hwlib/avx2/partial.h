// Loads and stores of some of the lanes, and gathers.
#pragma once

// These take a count of lanes where the intrinsics of the same names take a mask.

#define LW_FIRST_LANES(V, size, suffix)                                              \
  LW_DECLARE(_mm256_maskload_##suffix, (load_first<V>), 1,                           \
             _mm256_maskload_##suffix({0}, lw_first_lanes##size({1})), FIRST##size); \
  LW_DECLARE(_mm256_maskstore_##suffix, (store_first<V>), 6,                         \
             _mm256_maskstore_##suffix({0}, lw_first_lanes##size({1}), {2}), FIRST##size)
LW_FIRST_LANES(f32x8, 32, ps);
LW_FIRST_LANES(f64x4, 64, pd);
LW_FIRST_LANES(i32x8, 32, epi32);

#define LW_FIRST_INTEGERS(V, size, type)                                                    \
  LW_ON(load_first, V, 1, _mm256_maskload_epi##size((const type*)({0}), FIRST##size({1})),  \
        FIRST##size);                                                                       \
  LW_ON(store_first, V, 6, _mm256_maskstore_epi##size((type*)({0}), FIRST##size({1}), {2}), \
        FIRST##size)
LW_FIRST_INTEGERS(u32x8, 32, int);
LW_FIRST_INTEGERS(i64x4, 64, long long);
LW_FIRST_INTEGERS(u64x4, 64, long long);

#define LW_FIRST_OF_FOUR(V, suffix, pointer)                                            \
  LW_ON(load_first, V, 1, _mm_maskload_##suffix(pointer, LW_FIRST_HALF({1})), FIRST32); \
  LW_ON(store_first, V, 6, _mm_maskstore_##suffix(pointer, LW_FIRST_HALF({1}), {2}), FIRST32)
LW_FIRST_OF_FOUR(f32x4, ps, {0});
LW_FIRST_OF_FOUR(i32x4, epi32, {0});
LW_FIRST_OF_FOUR(u32x4, epi32, (int*)({0}));

#define LW_FIRST_HALF_FLOATS(V)                                                                    \
  LW_ON(load_first, V, 20, LOWER(LOAD_BYTES({0}, 2 * {1})), LOAD_BYTES);                           \
  LW_ON(store_first, V, 20, STORE_LANES({0}, {1}, 2, 2, _mm256_zextsi128_si256({2})),              \
        STORE_LANES);                                                                              \
  LW_ON2(blend, V, boolx8, 2, _mm_blendv_epi8({2}, {1}, _mm_packs_epi32(LOWER({0}), UPPER({0})))); \
  LW_ON2(store_first_where, V, boolx8, 20,                                                         \
         STORE_CHOSEN({0}, {3}, 2, {1}, _mm256_cvtepu16_epi32({2})), STORE_CHOSEN)
LW_FIRST_HALF_FLOATS(f16x8);
LW_FIRST_HALF_FLOATS(bf16x8);

#define LW_STEERED(V, M, size, suffix, pointer)                                                    \
  LW_ON2(load_where, V, M, 1, _mm256_maskload_##suffix(pointer, {1}));                             \
  LW_ON2(store_where, V, M, 6, _mm256_maskstore_##suffix(pointer, {1}, {2}));                      \
  LW_ON2(load_first_where, V, M, 2, _mm256_maskload_##suffix(pointer, ONLY_FIRST(size, {1}, {2})), \
         FIRST##size);                                                                             \
  LW_ON2(store_first_where, V, M, 7,                                                               \
         _mm256_maskstore_##suffix(pointer, ONLY_FIRST(size, {1}, {3}), {2}), FIRST##size)
LW_STEERED(f32x8, boolx8, 32, ps, {0});
LW_STEERED(f64x4, boolx4, 64, pd, {0});
LW_STEERED(i32x8, boolx8, 32, epi32, {0});
LW_STEERED(u32x8, boolx8, 32, epi32, (int*)({0}));
LW_STEERED(i64x4, boolx4, 64, epi64, (long long*)({0}));
LW_STEERED(u64x4, boolx4, 64, epi64, (long long*)({0}));

#define LW_GATHERS(V, W, name, scale, pointer, none, first, helper) \
  LW_ON2(gather, V, W, 8, _mm256_##name(pointer, {1}, scale));      \
  LW_ON2(gather_first, V, W, 8, _mm256_mask_##name(none, pointer, {1}, first, scale), helper)
#define LW_GATHERS_BY(W)                                                                        \
  LW_GATHERS(f32x8, W, i32gather_ps, 4, {0}, _mm256_setzero_ps(), AS_FLOATS(ps, FIRST32({2})),  \
             FIRST32);                                                                          \
  LW_GATHERS(i32x8, W, i32gather_epi32, 4, {0}, _mm256_setzero_si256(), FIRST32({2}), FIRST32); \
  LW_GATHERS(u32x8, W, i32gather_epi32, 4, (const int*)({0}), _mm256_setzero_si256(),           \
             FIRST32({2}), FIRST32)
LW_GATHERS_BY(i32x8);
LW_GATHERS_BY(u16x8);
LW_GATHERS_BY(u8x8);
#define LW_GATHERS_DOUBLES(W, name) \
  LW_GATHERS(f64x4, W, name, 8, {0}, _mm256_setzero_pd(), AS_FLOATS(pd, FIRST64({2})), FIRST64)
LW_GATHERS_DOUBLES(i32x4, i32gather_pd);
LW_GATHERS_DOUBLES(i64x4, i64gather_pd);
