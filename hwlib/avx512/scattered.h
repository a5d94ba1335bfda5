// Gathers, scatters and strided stores.
#pragma once

LW_REAL(_mm512_i32gather_ps, 10, gather_by<F32, I32>);
LW_REAL(_mm512_i32gather_epi32, 10, gather_by<I32, I32>);
LW_REAL(_mm512_i32gather_pd, 8, gather_by<F64, i32x8>);
LW_REAL(_mm512_i32scatter_ps, 16, scatter_by<F32, I32>);
LW_REAL(_mm512_i32scatter_epi32, 16, scatter_by<I32, I32>);
LW_REAL(_mm512_i32scatter_pd, 12, scatter_by<F64, i32x8>);

#define LW_GATHERS(V, W, lanes, name, scale, none, offsets)                                        \
  LW_ON2(gather, V, W, 10, _mm512_##name(offsets, {0}, scale));                                    \
  LW_ON2(gather_first, V, W, 10, _mm512_mask_##name(none, FIRST(lanes, {2}), offsets, {0}, scale), \
         lw_first_bits)
#define LW_GATHERS_BY(W, offsets)                                                 \
  LW_GATHERS(f32x16, W, 16, i32gather_ps, 4, _mm512_setzero_ps(), offsets);       \
  LW_GATHERS(i32x16, W, 16, i32gather_epi32, 4, _mm512_setzero_si512(), offsets); \
  LW_GATHERS(u32x16, W, 16, i32gather_epi32, 4, _mm512_setzero_si512(), offsets)
LW_GATHERS_BY(i32x16, {1});
LW_GATHERS_BY(u16x16, _mm512_cvtepu16_epi32({1}));
LW_GATHERS_BY(u8x16, _mm512_cvtepu8_epi32({1}));
LW_GATHERS(f64x8, i32x8, 8, i32gather_pd, 8, _mm512_setzero_pd(), {1});
LW_GATHERS(f64x8, i64x8, 8, i64gather_pd, 8, _mm512_setzero_pd(), {1});

/// `mm` begins the names of the intrinsics on the offsets.
#define LW_SCATTERS(V, W, lanes, name, scale, mm, ...)                                         \
  LW_ON2(scatter, V, W, 16, _mm512_##name({0}, {1}, {2}, scale));                              \
  LW_ON2(scatter_first, V, W, 17, _mm512_mask_##name({0}, FIRST(lanes, {3}), {1}, {2}, scale), \
         lw_first_bits);                                                                       \
  LW_ON(store_strided, V, 18,                                                                  \
        _mm512_mask_##name({0}, FIRST(lanes, {3}),                                             \
                           mm##mullo_epi32(mm##set1_epi32({1}), __VA_ARGS__), {2}, scale),     \
        lw_first_bits)
LW_SCATTERS(f32x16, i32x16, 16, i32scatter_ps, 4, _mm512_, LANES32);
LW_SCATTERS(i32x16, i32x16, 16, i32scatter_epi32, 4, _mm512_, LANES32);
LW_SCATTERS(u32x16, i32x16, 16, i32scatter_epi32, 4, _mm512_, LANES32);
LW_SCATTERS(f64x8, i32x8, 8, i32scatter_pd, 8, _mm256_, _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
LW_SCATTERS(i64x8, i32x8, 8, i32scatter_epi64, 8, _mm256_,
            _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
