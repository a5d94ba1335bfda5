// Second names for some intrinsics, which schedules and traces may use.
#pragma once

#define LW_EXTREMES(V, suffix)                           \
  LW_ON(minimum, V, 0.5, _mm256_min_##suffix({0}, {1})); \
  LW_ON(maximum, V, 0.5, _mm256_max_##suffix({0}, {1}))
LW_EXTREMES(u32x8, epu32);
LW_EXTREMES(i16x16, epi16);
LW_EXTREMES(u16x16, epu16);
LW_EXTREMES(i8x32, epi8);
LW_EXTREMES(u8x32, epu8);
LW_ON(wrapping_magnitude, i32x8, 0.5, _mm256_abs_epi32({0}));
LW_ON(wrapping_magnitude, i16x16, 0.5, _mm256_abs_epi16({0}));
LW_ON2(convert, f32x8, i32x8, 0.5, _mm256_cvtepi32_ps({0}));
