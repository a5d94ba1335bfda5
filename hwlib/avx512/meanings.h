// What the intrinsics that came with AVX-512 do. `K` is a row of `bool`.
#pragma once

#include "../x86/shuffle_meanings.h"

// Masks.

template <class K>
K just_one(K a, K b) {
  LW_EACH_LANE(K, a[l] != b[l]);
}

template <class K>
K only_second(K a, K b) {
  LW_EACH_LANE(K, !a[l] && b[l]);
}

template <class K, class Number>
K mask_of_bits(Number x) {
  LW_EACH_LANE(K, (x >> l & 1) != 0);
}

template <class K, class Number>
Number bits_of_mask(K a) {
  Number x = 0;
  for (lw::index l = 0; l < K::lanes; ++l) x |= Number(a[l]) << l;
  return x;
}

template <class V, class K>
K mask_by_predicate(V a, V b, lw::immediate predicate) {
  lw::assume(0 <= predicate && predicate <= 31);
  LW_EACH_LANE(K, LW_HOLDS(predicate));
}

template <class V, class K>
K share_a_bit(V a, V b) {
  LW_EACH_LANE(K, (a[l] & b[l]) != 0);
}

// Under a mask, the other lanes come from `old` or are cleared.

template <class V, class K>
V move_or_keep(V old, K k, V a) {
  LW_EACH_LANE(V, k[l] ? a[l] : old[l]);
}

template <class V, class K>
V move_or_clear(K k, V a) {
  LW_EACH_LANE(V, k[l] ? a[l] : element_of<V>(0));
}

template <class V, class K>
V second_where(K k, V a, V b) {
  LW_EACH_LANE(V, k[l] ? b[l] : a[l]);
}

template <class V, class K>
V load_or_keep(V old, K k, const element_of<V>* p) {
  LW_EACH_LANE(V, k[l] ? p[l] : old[l]);
}

template <class V, class K>
V load_or_clear(K k, const element_of<V>* p) {
  LW_EACH_LANE(V, k[l] ? p[l] : element_of<V>(0));
}

#define LW_UNDER_MASK(meaning, value)                      \
  template <class V, class K>                              \
  V meaning##_or_keep(V old, K k, V a, V b) {              \
    LW_EACH_LANE(V, k[l] ? element_of<V>(value) : old[l]); \
  }                                                        \
  template <class V, class K>                              \
  V meaning##_or_clear(K k, V a, V b) {                    \
    LW_EACH_LANE(V, k[l] ? element_of<V>(value) : 0);      \
  }
LW_UNDER_MASK(add, a[l] + b[l])
LW_UNDER_MASK(subtract, a[l] - b[l])
LW_UNDER_MASK(multiply, a[l] * b[l])
LW_UNDER_MASK(divide, a[l] / b[l])
LW_UNDER_MASK(minimum, lw::min(b[l], a[l]))
LW_UNDER_MASK(maximum, lw::max(b[l], a[l]))
LW_UNDER_MASK(wrapping_add, LW_WRAPPING_PLUS(a[l], b[l]))
LW_UNDER_MASK(wrapping_subtract, LW_WRAPPING_MINUS(a[l], b[l]))

template <class V, class K>
V fmadd_or_first(V a, K k, V b, V c) {
  LW_EACH_LANE(V, k[l] ? lw::fma(a[l], b[l], c[l]) : a[l]);
}

template <class V, class K>
V fmadd_or_third(V a, V b, V c, K k) {
  LW_EACH_LANE(V, k[l] ? lw::fma(a[l], b[l], c[l]) : c[l]);
}

template <class V, class K>
V fmadd_or_clear(K k, V a, V b, V c) {
  LW_EACH_LANE(V, k[l] ? lw::fma(a[l], b[l], c[l]) : 0);
}

// Across lanes.

template <class V, class W>
V look_up_in(W places, V a) {
  LW_EACH_LANE(V, a[places[l] & (V::lanes - 1)]);
}

template <class V, class W>
V look_up_in_two(V a, W places, V b) {
  LW_EACH_LANE(V, (places[l] & V::lanes) != 0 ? b[places[l] & (V::lanes - 1)]
                                              : a[places[l] & (V::lanes - 1)]);
}

template <class V>
V shuffle_blocks(V a, V b, lw::immediate choice) {
  LW_ASSUME_CHOICE(8);
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) {
    const lw::index from = (choice >> (2 * (l / block<V>))) % 4 * block<V> + l % block<V>;
    r[l] = l < V::lanes / 2 ? a[from] : b[from];
  }
  return r;
}

template <class V>
V align_lanes(V a, V b, lw::immediate by) {
  lw::assume(0 <= by && by < V::lanes);
  LW_EACH_LANE(V, l + by < V::lanes ? b[l + by] : a[l + by - V::lanes]);
}

template <class V, class W>
V gather_by(W offsets, const element_of<V>* p, lw::immediate scale) {
  LW_ASSUME_SCALE;
  LW_EACH_LANE(V, p[offsets[l]]);
}

template <class V, class W>
void scatter_by(element_of<V>* p, W offsets, V a, lw::immediate scale) {
  LW_ASSUME_SCALE;
  for (lw::index l = 0; l < V::lanes; ++l) p[offsets[l]] = a[l];
}

// Integers.

template <class V>
V rotate_left(V a, lw::immediate by) {
  lw::assume(0 <= by && by < width_of<V>);
  LW_EACH_LANE(V, a[l] << by | a[l] >> ((width_of<V> - by) % width_of<V>));
}

template <class V, class W>
V saturate(W a) {
  LW_EACH_LANE(V, LW_SATURATED(V, a[l]));
}

template <class V, class W>
V saturate_unsigned(W a) {
  LW_EACH_LANE(V, lw::min<unsigned>(a[l], highest_of<V>));
}

// BF16. These take denormals as zero, and give none.

#define LW_LEAST_NORMAL 0x1p-126f
#define LW_FLUSHED(x) (lw::fabs(x) < LW_LEAST_NORMAL ? lw::copysign(0.0f, x) : x)

template <class V, class W>
V narrow_flushing(W a) {
  LW_EACH_LANE(V, element_of<V>(LW_FLUSHED(a[l])));
}

template <class V, class W>
V narrow_two_flushing(W a, W b) {
  LW_EACH_LANE(V, element_of<V>(l < W::lanes ? LW_FLUSHED(b[l]) : LW_FLUSHED(a[l - W::lanes])));
}

/// The odd lane's product goes first. A sum is flushed if it is too small when rounded to all 24
/// bits, which doubling shows.
template <class V, class W>
V add_dot_pairs_flushing(V c, W a, W b) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) {
    r[l] = LW_FLUSHED(c[l]);
    for (lw::index step = 0; step < 2; ++step) {
      const float x = LW_FLUSHED(float(a[2 * l + 1 - step]));
      const float y = LW_FLUSHED(float(b[2 * l + 1 - step]));
      const float sum = lw::fma(x, y, r[l]);
      r[l] = lw::fabs(lw::fma(2 * x, y, 2 * r[l])) < 2 * LW_LEAST_NORMAL ? lw::copysign(0.0f, sum)
                                                                         : sum;
    }
  }
  return r;
}
