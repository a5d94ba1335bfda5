// What x86's own arithmetic does, on every operand.
#pragma once

#include "../common/across_lanes.h"
#include "../common/conditions.h"
#include "../common/each_lane.h"
#include "../common/meanings.h"
#include "../common/per_lane.h"
#include "../common/rounding.h"
#include "../common/widening.h"

template <class V>
constexpr int width_of = 8 * sizeof(element_of<V>);

// The bits of floats.

template <>
struct wrapping<double> : wrapping<long long> {};

#define LW_BITS_OF(x) lw::bit_cast<bits<V>>(x)
#define LW_FLOAT_OF(x) lw::bit_cast<element_of<V>>(x)
#define LW_ONES_IF(condition) LW_FLOAT_OF(condition ? ~bits<V>(0) : 0)

template <class V>
V float_and(V a, V b) {
  LW_EACH_LANE(V, LW_FLOAT_OF(LW_BITS_OF(a[l]) & LW_BITS_OF(b[l])));
}

template <class V>
V float_or(V a, V b) {
  LW_EACH_LANE(V, LW_FLOAT_OF(LW_BITS_OF(a[l]) | LW_BITS_OF(b[l])));
}

template <class V>
V float_xor(V a, V b) {
  LW_EACH_LANE(V, LW_FLOAT_OF(LW_BITS_OF(a[l]) ^ LW_BITS_OF(b[l])));
}

template <class V>
V float_and_not(V a, V b) {
  LW_EACH_LANE(V, LW_FLOAT_OF(~LW_BITS_OF(a[l]) & LW_BITS_OF(b[l])));
}

template <class V>
V blend_by_float_sign(V a, V b, V m) {
  LW_EACH_LANE(V, LW_BITS_OF(m[l]) >> (width_of<V> - 1) ? b[l] : a[l]);
}

template <class V>
int float_signs(V a) {
  int signs = 0;
  for (lw::index l = 0; l < V::lanes; ++l) signs |= int(LW_BITS_OF(a[l]) >> (width_of<V> - 1)) << l;
  return signs;
}

/// The first lanes of a row of wide elements, from the bits of a row of narrower ones.
template <class V, class W>
V joined_bits(W a) {
  LW_EACH_LANE(V, LW_FLOAT_OF(lw::bit_cast<bits<W>>(a[2 * l]) |
                              bits<V>(lw::bit_cast<bits<W>>(a[2 * l + 1])) << 32));
}

template <class V, class W>
V split_bits(W a) {
  LW_EACH_LANE(V, LW_FLOAT_OF(bits<V>(lw::bit_cast<bits<W>>(a[l / 2]) >> (32 * (l % 2)))));
}

// Comparisons. Each constant has a bit for each of the 16 predicates: whether it holds when the
// first operand is less, equal, greater or unordered.

#define LW_HOLDS(predicate)     \
  (((a[l] < b[l]    ? 0x9696    \
     : a[l] == b[l] ? 0xA5A5    \
     : a[l] > b[l]  ? 0xF0F0    \
                    : 0x8778) >> \
        (predicate % 16) &      \
    1) != 0)

template <class V>
V ones_by_predicate(V a, V b, lw::immediate predicate) {
  lw::assume(0 <= predicate && predicate <= 31);
  LW_EACH_LANE(V, LW_ONES_IF(LW_HOLDS(predicate)));
}

#define LW_FLOAT_TEST(meaning, condition)   \
  template <class V>                        \
  V meaning(V a, V b) {                     \
    LW_EACH_LANE(V, LW_ONES_IF(condition)); \
  }
LW_FLOAT_TEST(ones_if_less, a[l] < b[l])
LW_FLOAT_TEST(ones_if_at_most, a[l] <= b[l])
LW_FLOAT_TEST(ones_if_greater, a[l] > b[l])
LW_FLOAT_TEST(ones_if_at_least, a[l] >= b[l])
LW_FLOAT_TEST(ones_if_equal, a[l] == b[l])
LW_FLOAT_TEST(ones_if_unequal, a[l] != b[l])
LW_FLOAT_TEST(ones_if_ordered, a[l] == a[l] && b[l] == b[l])
LW_FLOAT_TEST(ones_if_unordered, a[l] != a[l] || b[l] != b[l])

template <class V>
V minus_one_if_equal(V a, V b) {
  LW_EACH_LANE(V, a[l] == b[l] ? -1 : 0);
}

template <class V>
V minus_one_if_greater(V a, V b) {
  LW_EACH_LANE(V, a[l] > b[l] ? -1 : 0);
}

template <class V>
V minus_one_if_less(V a, V b) {
  LW_EACH_LANE(V, a[l] < b[l] ? -1 : 0);
}

// Floating point.

template <class V>
V subtract_then_add(V a, V b) {
  LW_EACH_LANE(V, l % 2 == 0 ? a[l] - b[l] : a[l] + b[l]);
}

template <class V>
V fmaddsub(V a, V b, V c) {
  LW_EACH_LANE(V, lw::fma(a[l], b[l], l % 2 == 0 ? -c[l] : c[l]));
}

template <class V>
V fmsubadd(V a, V b, V c) {
  LW_EACH_LANE(V, lw::fma(a[l], b[l], l % 2 == 0 ? c[l] : -c[l]));
}

/// Bit 2 of the mode asks for the current rounding, which is to nearest.
template <class V>
V round_by_mode(V a, lw::immediate mode) {
  lw::assume(0 <= mode && mode <= 15);
  LW_EACH_LANE(V, mode % 8 == 1   ? lw::floor(a[l])
                  : mode % 8 == 2 ? lw::ceil(a[l])
                  : mode % 8 == 3 ? lw::trunc(a[l])
                                  : lw::rint(a[l]));
}

// Conversions. What no `int` holds gives the least one, and lanes without a source are cleared.

#define LW_AS_INT(whole) \
  (whole >= -2147483648.0f && whole < 2147483648.0f ? int(whole) : -2147483647 - 1)

template <class V, class W>
V truncate_to_int(W a) {
  LW_EACH_LANE(V, l < W::lanes ? LW_AS_INT(lw::trunc(a[l])) : 0);
}

template <class V, class W>
V round_to_int(W a) {
  LW_EACH_LANE(V, l < W::lanes ? LW_AS_INT(lw::rint(a[l])) : 0);
}

template <class V, class W>
V convert_and_clear(W a) {
  LW_EACH_LANE(V, l < W::lanes ? element_of<V>(a[l]) : element_of<V>(0));
}

/// C can say only the rounding to nearest.
template <class V, class W>
V convert_to_nearest(W a, lw::immediate mode) {
  lw::assume(0 <= mode && mode <= 0);
  LW_EACH_LANE(V, l < W::lanes ? element_of<V>(a[l]) : element_of<V>(0));
}

// Integers.

template <class V>
V and_not(V a, V b) {
  LW_EACH_LANE(V, ~a[l] & b[l]);
}

template <class V>
V times_sign_of(V a, V b) {
  LW_EACH_LANE(V, b[l] < 0 ? -bits<V>(a[l]) : b[l] > 0 ? bits<V>(a[l]) : 0);
}

template <class V, class W>
V multiply_even_lanes(W a, W b) {
  LW_EACH_LANE(V, element_of<V>(a[2 * l]) * element_of<V>(b[2 * l]));
}

template <class V, class A, class B>
V saturating_dot_pairs(A a, B b) {
  LW_EACH_LANE(V, LW_SATURATED(V, a[2 * l] * b[2 * l] + a[2 * l + 1] * b[2 * l + 1]));
}

#define LW_SATURATED_PAIR(first)                                                      \
  unsigned(lw::min<int>(lw::max<int>(a[4 * l + first] * b[4 * l + first] +            \
                                         a[4 * l + first + 1] * b[4 * l + first + 1], \
                                     -32768),                                         \
                        32767))

/// A dot product of fours, wherever the factors are too small for a pair to saturate.
template <class V, class A, class B>
V add_dot_saturated_pairs(V c, A a, B b) {
  LW_EACH_LANE(V, unsigned(c[l]) + LW_SATURATED_PAIR(0) + LW_SATURATED_PAIR(2));
}

template <class V, class W>
V sum_distances(W a, W b) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) {
    r[l] = 0;
    for (lw::index j = 8 * l; j < 8 * l + 8; ++j) r[l] += lw::max(a[j] - b[j], b[j] - a[j]);
  }
  return r;
}

template <class V>
V blend_by_sign(V a, V b, V m) {
  LW_EACH_LANE(V, m[l] < 0 ? b[l] : a[l]);
}

template <class V>
int signs_of(V a) {
  unsigned signs = 0;
  for (lw::index l = 0; l < V::lanes; ++l) signs |= unsigned(a[l] < 0) << l;
  return signs;
}

template <class V>
int share_no_bit(V a, V b) {
  int shared = 0;
  for (lw::index l = 0; l < V::lanes; ++l) shared |= a[l] & b[l];
  return shared == 0;
}

// A distance beyond the width shifts everything out.

template <class V>
V logical_left(V a, lw::index distance) {
  lw::assume(0 <= distance && distance <= 255);
  LW_EACH_LANE(V, distance < width_of<V> ? bits<V>(a[l]) << distance : 0);
}

template <class V>
V logical_right(V a, lw::index distance) {
  lw::assume(0 <= distance && distance <= 255);
  LW_EACH_LANE(V, distance < width_of<V> ? a[l] >> distance : 0);
}

template <class V>
V arithmetic_right(V a, lw::index distance) {
  lw::assume(0 <= distance && distance <= 255);
  LW_EACH_LANE(V, a[l] >> lw::min<lw::index>(distance, width_of<V> - 1));
}

template <class V>
V logical_left_each(V a, V b) {
  LW_EACH_LANE(V, b[l] < width_of<V> ? a[l] << b[l] : 0);
}

template <class V>
V logical_right_each(V a, V b) {
  LW_EACH_LANE(V, b[l] < width_of<V> ? a[l] >> b[l] : 0);
}

template <class V>
V arithmetic_right_each(V a, V b) {
  LW_EACH_LANE(V, a[l] >> lw::min<bits<V>>(b[l], width_of<V> - 1));
}

// Moves that are steered by a row of signs or offsets. The scale must be an element's size.

template <class V, class W>
V load_by_sign(const element_of<V>* p, W m) {
  LW_EACH_LANE(V, m[l] < 0 ? p[l] : 0);
}

template <class V, class W>
void store_by_sign(element_of<V>* p, W m, V a) {
  for (lw::index l = 0; l < V::lanes; ++l)
    if (m[l] < 0) p[l] = a[l];
}

#define LW_ASSUME_SCALE lw::assume(width_of<V> / 8 <= scale && scale <= width_of<V> / 8)

template <class V, class W>
V gather_scaled(const element_of<V>* p, W offsets, lw::immediate scale) {
  LW_ASSUME_SCALE;
  LW_EACH_LANE(V, p[offsets[l]]);
}
