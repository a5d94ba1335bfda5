// Integer arithmetic whose intermediate results are wider than its operands.
#pragma once

#include "each_lane.h"
#include "meanings.h"

/// The limits of an element of at most 16 bits.
template <class V>
constexpr int lowest_of = element_of<V>(-1) < 0 ? -(1 << (8 * sizeof(element_of<V>) - 1)) : 0;
template <class V>
constexpr int highest_of = lowest_of<V> + (1 << 8 * sizeof(element_of<V>)) - 1;

#define LW_SATURATED(V, value) lw::min<int>(lw::max<int>(value, lowest_of<V>), highest_of<V>)

template <class V>
V saturating_add(V a, V b) {
  LW_EACH_LANE(V, LW_SATURATED(V, a[l] + b[l]));
}

template <class V>
V saturating_subtract(V a, V b) {
  LW_EACH_LANE(V, LW_SATURATED(V, a[l] - b[l]));
}

template <class V>
V rounding_average(V a, V b) {
  LW_EACH_LANE(V, (a[l] + b[l] + 1) >> 1);
}

template <class V>
V high_product(V a, V b) {
  LW_EACH_LANE(V, (a[l] * b[l]) >> 16);
}

template <class V>
V unsigned_high_product(V a, V b) {
  LW_EACH_LANE(V, (unsigned(a[l]) * unsigned(b[l])) >> 16);
}

/// The product of two Q15 numbers, rounded. It wraps where both are -1.
template <class V>
V rounding_high_product(V a, V b) {
  LW_EACH_LANE(V, (a[l] * b[l] + 0x4000) >> 15);
}

/// The whole product of the low halves of 32-bit lanes.
template <class V>
V short_product(V a, V b) {
  LW_EACH_LANE(V, int(short(a[l])) * int(short(b[l])));
}

// Dot products of adjacent lanes. The sums wrap.

#define LW_PRODUCT(group, place) unsigned(a[group * l + place] * b[group * l + place])

template <class V, class W>
V dot_pairs(W a, W b) {
  LW_EACH_LANE(V, LW_PRODUCT(2, 0) + LW_PRODUCT(2, 1));
}

template <class V, class W>
V add_dot_pairs(V c, W a, W b) {
  LW_EACH_LANE(V, unsigned(c[l]) + LW_PRODUCT(2, 0) + LW_PRODUCT(2, 1));
}

template <class V, class A, class B>
V add_dot_fours(V c, A a, B b) {
  LW_EACH_LANE(V, unsigned(c[l]) + LW_PRODUCT(4, 0) + LW_PRODUCT(4, 1) + LW_PRODUCT(4, 2) +
                      LW_PRODUCT(4, 3));
}

/// The `Group` elements at `p`, for each lane of a dot product.
template <class V, int Group>
V load_group(const element_of<V>* p) {
  LW_EACH_LANE(V, p[l % Group]);
}

constexpr const char* load_word =
    "static inline int lw_load_word(const void* p) {"
    "int word; __builtin_memcpy(&word, p, 4); return word; }";
