// What the intrinsics do that only sources use.
#pragma once

#include "shuffle_meanings.h"

/// The low 64 bits of `counts` are one distance for all lanes.
template <class V, class C>
V logical_left_by_row(V a, C counts) {
  LW_EACH_LANE(V, counts[0] < width_of<V> ? bits<V>(a[l]) << counts[0] : 0);
}

template <class V, class C>
V logical_right_by_row(V a, C counts) {
  LW_EACH_LANE(V, counts[0] < width_of<V> ? a[l] >> counts[0] : 0);
}

template <class V, class C>
V arithmetic_right_by_row(V a, C counts) {
  LW_EACH_LANE(V, a[l] >> lw::min<element_of<C>>(counts[0], width_of<V> - 1));
}

template <class V, class W>
V load_repeated_row(const element_of<V>* p) {
  LW_EACH_LANE(V, p[l % W::lanes]);
}

/// The lower (0) or upper (1) half of a row.
template <class V, lw::index Half>
V load_half(V a, const element_of<V>* p) {
  LW_EACH_LANE(V, l / (V::lanes / 2) == Half ? p[l % (V::lanes / 2)] : a[l]);
}

template <class V, lw::index Half>
void store_half(element_of<V>* p, V a) {
  for (lw::index l = 0; l < V::lanes / 2; ++l) p[l] = a[Half * V::lanes / 2 + l];
}

template <class V, class W>
V join_low_first(W low, W high) {
  LW_EACH_LANE(V, l < W::lanes ? low[l] : high[l - W::lanes]);
}

#define LW_FROM_4(a, b, c, d) LW_FROM(a) : LW_FROM(b) : LW_FROM(c) : LW_FROM(d)

template <class V, lw::index First, class T = element_of<V>>
V from_16(T x0, T x1, T x2, T x3, T x4, T x5, T x6, T x7, T x8, T x9, T x10, T x11, T x12, T x13,
          T x14, T x15) {
  LW_EACH_LANE(V, LW_FROM_4(0, 1, 2, 3) : LW_FROM_4(4, 5, 6, 7) : LW_FROM_4(
                      8, 9, 10, 11) : LW_FROM(12) : LW_FROM(13) : LW_FROM(14) : x15);
}

template <class V, lw::index First, class T = element_of<V>>
V from_32(T x0, T x1, T x2, T x3, T x4, T x5, T x6, T x7, T x8, T x9, T x10, T x11, T x12, T x13,
          T x14, T x15, T x16, T x17, T x18, T x19, T x20, T x21, T x22, T x23, T x24, T x25, T x26,
          T x27, T x28, T x29, T x30, T x31) {
  LW_EACH_LANE(
      V,
      LW_FROM_4(0, 1, 2, 3) : LW_FROM_4(4, 5, 6, 7) : LW_FROM_4(8, 9, 10, 11) : LW_FROM_4(
          12, 13, 14,
          15) : LW_FROM_4(16, 17, 18,
                          19) : LW_FROM_4(20, 21, 22,
                                          23) : LW_FROM_4(24, 25, 26,
                                                          27) : LW_FROM(28) : LW_FROM(29) : LW_FROM(30) : x31);
}

template <class V, class W>
V look_up_in_blocks(V a, W places) {
  LW_EACH_LANE(V, a[LW_BLOCK + (places[l] & 3)]);
}
