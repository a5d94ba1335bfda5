// What x86's shuffles do. Most work within each block of 128 bits.
#pragma once

#include "meanings.h"

/// The lanes in a block.
template <class V>
constexpr lw::index block = 16 / sizeof(element_of<V>);

/// The first lane of the block that holds lane `l`.
#define LW_BLOCK (l / block<V> * block<V>)
/// The two bits of `choice` for lane `l`.
#define LW_ONE_OF_FOUR (choice >> (2 * (l % 4)) & 3)
#define LW_ASSUME_CHOICE(bits) lw::assume(0 <= choice && choice < (1 << (bits)))

template <class V>
V interleave_low(V a, V b) {
  LW_EACH_LANE(V, l % 2 == 0 ? a[LW_BLOCK + l % block<V> / 2] : b[LW_BLOCK + l % block<V> / 2]);
}

template <class V>
V interleave_high(V a, V b) {
  LW_EACH_LANE(V, l % 2 == 0 ? a[LW_BLOCK + (block<V> + l % block<V>) / 2]
                             : b[LW_BLOCK + (block<V> + l % block<V>) / 2]);
}

template <class V>
V shuffle_fours(V a, V b, lw::immediate choice) {
  LW_ASSUME_CHOICE(8);
  LW_EACH_LANE(V, l % 4 < 2 ? a[l / 4 * 4 + LW_ONE_OF_FOUR] : b[l / 4 * 4 + LW_ONE_OF_FOUR]);
}

template <class V>
V shuffle_pairs(V a, V b, lw::immediate choice) {
  LW_ASSUME_CHOICE(V::lanes);
  LW_EACH_LANE(V, l % 2 == 0 ? a[l + (choice >> l & 1)] : b[l - 1 + (choice >> l & 1)]);
}

template <class V>
V permute_fours(V a, lw::immediate choice) {
  LW_ASSUME_CHOICE(8);
  LW_EACH_LANE(V, a[l / 4 * 4 + LW_ONE_OF_FOUR]);
}

template <class V>
V permute_pairs(V a, lw::immediate choice) {
  LW_ASSUME_CHOICE(V::lanes);
  LW_EACH_LANE(V, a[l / 2 * 2 + (choice >> l & 1)]);
}

/// Permutes the lower or the upper four of each eight lanes.
template <class V, lw::index Half>
V permute_half(V a, lw::immediate choice) {
  LW_ASSUME_CHOICE(8);
  LW_EACH_LANE(V, l / 4 % 2 == Half ? a[l / 4 * 4 + LW_ONE_OF_FOUR] : a[l]);
}

template <class V, lw::index Side>
V duplicate(V a) {
  LW_EACH_LANE(V, a[l / 2 * 2 + Side]);
}

template <class V>
V look_up_bytes(V a, V b) {
  LW_EACH_LANE(V, b[l] < 0 ? 0 : a[LW_BLOCK + (b[l] & 15)]);
}

template <class V>
V align_bytes(V a, V b, lw::immediate by) {
  lw::assume(0 <= by && by <= 32);
  LW_EACH_LANE(V, l % 16 + by < 16 ? b[l + by] : l % 16 + by < 32 ? a[l + by - 16] : 0);
}

template <class V>
V bytes_up(V a, lw::immediate by) {
  lw::assume(0 <= by && by <= 16);
  LW_EACH_LANE(V, l % 16 >= by ? a[l - by] : 0);
}

template <class V>
V bytes_down(V a, lw::immediate by) {
  lw::assume(0 <= by && by <= 16);
  LW_EACH_LANE(V, l % 16 + by < 16 ? a[l + by] : 0);
}

template <class V>
V blend_by_bits(V a, V b, lw::immediate choice) {
  LW_ASSUME_CHOICE(V::lanes < 8 ? V::lanes : 8);
  LW_EACH_LANE(V, (choice >> (l % 8) & 1) != 0 ? b[l] : a[l]);
}

template <class V, class W>
V saturating_pack(W a, W b) {
  LW_EACH_LANE(V, LW_SATURATED(V, l % block<V> < block<W> ? a[LW_BLOCK / 2 + l % block<W>]
                                                          : b[LW_BLOCK / 2 + l % block<W>]));
}

// Adjacent lanes are combined: in each block, those of `a` and then those of `b`.

#define LW_PAIR(row, side) row[LW_BLOCK + 2 * l % block<V> + side]
#define LW_PAIRWISE(meaning, op)                                                     \
  template <class V>                                                                 \
  V meaning(V a, V b) {                                                              \
    LW_EACH_LANE(V, l % block<V> < block<V> / 2 ? op(LW_PAIR(a, 0), LW_PAIR(a, 1))   \
                                                : op(LW_PAIR(b, 0), LW_PAIR(b, 1))); \
  }
#define LW_MINUS(x, y) (x - y)
#define LW_WRAPPING_MINUS(x, y) (bits<V>(x) - bits<V>(y))
#define LW_SATURATING_PLUS(x, y) LW_SATURATED(V, x + y)
#define LW_SATURATING_MINUS(x, y) LW_SATURATED(V, x - y)
LW_PAIRWISE(add_pairs, LW_PLUS)
LW_PAIRWISE(subtract_pairs, LW_MINUS)
LW_PAIRWISE(wrapping_add_pairs, LW_WRAPPING_PLUS)
LW_PAIRWISE(wrapping_subtract_pairs, LW_WRAPPING_MINUS)
LW_PAIRWISE(saturating_add_pairs, LW_SATURATING_PLUS)
LW_PAIRWISE(saturating_subtract_pairs, LW_SATURATING_MINUS)

// Across blocks.

template <class V, class W>
V repeat_first(W a) {
  LW_EACH_LANE(V, a[0]);
}

template <class V, class W>
V repeat_row(W a) {
  LW_EACH_LANE(V, a[l % W::lanes]);
}

template <class V, class W>
V extract_part(W a, lw::immediate part) {
  lw::assume(0 <= part && part < W::lanes / V::lanes);
  LW_EACH_LANE(V, a[V::lanes * part + l]);
}

template <class V, class W>
V insert_part(V a, W b, lw::immediate part) {
  lw::assume(0 <= part && part < V::lanes / W::lanes);
  LW_EACH_LANE(V, l / W::lanes == part ? b[l % W::lanes] : a[l]);
}

template <class V, class W>
V join_halves(W high, W low) {
  LW_EACH_LANE(V, l < W::lanes ? low[l] : high[l - W::lanes]);
}

/// Each half has four bits of `choice`: one of the four source blocks, or zero.
template <class V>
V choose_halves(V a, V b, lw::immediate choice) {
  LW_ASSUME_CHOICE(8);
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) {
    const lw::index own = choice >> (4 * (l / block<V>));
    const lw::index from = own % 2 * block<V> + l % block<V>;
    r[l] = own % 16 >= 8 ? 0 : own % 4 >= 2 ? b[from] : a[from];
  }
  return r;
}

template <class V, class W>
V look_up(V a, W places) {
  LW_EACH_LANE(V, a[places[l] & (V::lanes - 1)]);
}

// The first lane alone.

template <class V>
V load_repeated(const element_of<V>* p) {
  LW_EACH_LANE(V, p[0]);
}

template <class V, lw::index Count>
V load_low(const element_of<V>* p) {
  LW_EACH_LANE(V, l < Count ? p[l] : 0);
}

template <class V, lw::index Count>
void store_low(element_of<V>* p, V a) {
  for (lw::index l = 0; l < Count; ++l) p[l] = a[l];
}

template <class V>
V set_first(element_of<V> x) {
  LW_EACH_LANE(V, l == 0 ? x : 0);
}

template <class V>
element_of<V> first_lane(V a) {
  return a[0];
}

template <class V, class Result = element_of<V>>
Result extract_lane(V a, lw::immediate lane) {
  lw::assume(0 <= lane && lane < V::lanes);
  return a[lane];
}

template <class V, class Given = element_of<V>>
V insert_lane(V a, Given x, lw::immediate lane) {
  lw::assume(0 <= lane && lane < V::lanes);
  LW_EACH_LANE(V, l == lane ? element_of<V>(x) : a[l]);
}

#define LW_ON_FIRST(meaning, value)         \
  template <class V>                        \
  V meaning(V a, V b) {                     \
    LW_EACH_LANE(V, l == 0 ? value : a[l]); \
  }
LW_ON_FIRST(add_first, a[l] + b[l])
LW_ON_FIRST(subtract_first, a[l] - b[l])
LW_ON_FIRST(multiply_first, a[l] * b[l])
LW_ON_FIRST(divide_first, a[l] / b[l])
LW_ON_FIRST(minimum_first, lw::min(b[l], a[l]))
LW_ON_FIRST(maximum_first, lw::max(b[l], a[l]))
LW_ON_FIRST(move_first, b[l])

template <class V>
V square_root_first(V a) {
  LW_EACH_LANE(V, l == 0 ? lw::sqrt(a[l]) : a[l]);
}

template <class V>
V fmadd_first(V a, V b, V c) {
  LW_EACH_LANE(V, l == 0 ? lw::fma(a[l], b[l], c[l]) : a[l]);
}

template <class V>
V high_halves(V a, V b) {
  LW_EACH_LANE(V, l < 2 ? b[l + 2] : a[l]);
}

template <class V>
V low_halves(V a, V b) {
  LW_EACH_LANE(V, l < 2 ? a[l] : b[l - 2]);
}

// Rows from scalars. `First` is the lane that the first one goes to: the lowest or the highest.

#define LW_FROM(n) l == (First == 0 ? n : First - n) ? x##n

template <class V, lw::index First, class T = element_of<V>>
V from_2(T x0, T x1) {
  LW_EACH_LANE(V, LW_FROM(0) : x1);
}

template <class V, lw::index First, class T = element_of<V>>
V from_4(T x0, T x1, T x2, T x3) {
  LW_EACH_LANE(V, LW_FROM(0) : LW_FROM(1) : LW_FROM(2) : x3);
}

template <class V, lw::index First, class T = element_of<V>>
V from_8(T x0, T x1, T x2, T x3, T x4, T x5, T x6, T x7) {
  LW_EACH_LANE(V, LW_FROM(0) : LW_FROM(1) : LW_FROM(2) : LW_FROM(3) : LW_FROM(4) : LW_FROM(
                      5) : LW_FROM(6) : x7);
}
