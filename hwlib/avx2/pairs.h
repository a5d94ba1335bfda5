// Look-ups in tables of 9 to 16 floats, which take two registers. It follows tables.h.
#pragma once

constexpr const char* pairs = R"(typedef struct { __m256 low, high; } lw_m256x2;

static inline lw_m256x2 lw_pair(__m256 low, __m256 high) {
  const lw_m256x2 pair = {low, high};
  return pair;
}

static inline lw_m256x2 lw_load_pair(const float* p, int count) {
  const __m256i mask = _mm256_cmpgt_epi32(_mm256_set1_epi32(count > 8 ? count - 8 : count),
                                          _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
  if (count > 8) return lw_pair(_mm256_loadu_ps(p), _mm256_maskload_ps(p + 8, mask));
  return lw_pair(_mm256_maskload_ps(p, mask), _mm256_setzero_ps());
}

static inline __m256 lw_pick_from_pair(lw_m256x2 table, __m256i places) {
  return _mm256_blendv_ps(_mm256_permutevar8x32_ps(table.low, places),
                          _mm256_permutevar8x32_ps(table.high, places),
                          _mm256_castsi256_ps(_mm256_slli_epi32(places, 28)));
})";

template <class V, class Table, class W>
V pick_from_pair(Table table, W places, lw::index last) {
  lw::assume(0 <= last && last < Table::lanes);
  LW_EACH_LANE(V, table[LW_CLAMPED(places[l], last)]);
}

LW_ON2(join_halves, f32x8x2, f32x8, 0, lw_pair({1}, {0}), pairs);
LW_ON(load, f32x8x2, 1.5, lw_load_pair({0}, 16), pairs);
LW_ON(load_first, f32x8x2, 1.5, lw_load_pair({0}, {1}), pairs);
LW_ON3(pick_from_pair, f32x8, f32x8x2, i32x8, 3, lw_pick_from_pair({0}, LW_WITHIN({1}, {2})),
       pairs);
