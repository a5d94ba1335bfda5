// What moves elements between lanes, and what reduces a row to one number.
#pragma once

#include "arithmetic.h"

template <class V>
V load_into_all(const element_of<V>* p) {
  LW_EACH_LANE(V, p[0]);
}

template <class V>
V load_into_lane(const element_of<V>* p, V a, lw::immediate lane) {
  lw::assume(0 <= lane && lane < V::lanes);
  LW_EACH_LANE(V, l == lane ? p[0] : a[l]);
}

template <class V>
void store_from_lane(element_of<V>* p, V a, lw::immediate lane) {
  lw::assume(0 <= lane && lane < V::lanes);
  p[0] = a[lane];
}

template <class V>
element_of<V> read_lane(V a, lw::immediate lane) {
  lw::assume(0 <= lane && lane < V::lanes);
  return a[lane];
}

template <class V>
V write_lane(element_of<V> x, V a, lw::immediate lane) {
  lw::assume(0 <= lane && lane < V::lanes);
  LW_EACH_LANE(V, l == lane ? x : a[l]);
}

template <class V>
V spread_lane(V a, lw::immediate lane) {
  lw::assume(0 <= lane && lane < V::lanes);
  LW_EACH_LANE(V, a[lane]);
}

/// The lanes of `a` from `First` on.
template <class V, class W, lw::index First>
V part_of(W a) {
  LW_EACH_LANE(V, a[First + l]);
}

/// Lane `i` of `a` followed by `b`.
#define LW_JOINED(i, lanes) ((i) < (lanes) ? a[(i) % (lanes)] : b[(i) % (lanes)])

template <class V, class Half>
V join_halves(Half a, Half b) {
  LW_EACH_LANE(V, LW_JOINED(l, Half::lanes));
}

template <class V>
V window(V a, V b, lw::immediate first) {
  lw::assume(0 <= first && first < V::lanes);
  LW_EACH_LANE(V, LW_JOINED(first + l, V::lanes));
}

/// Interleaves the lower (0) or upper (1) halves.
template <class V, lw::index Half>
V zip(V a, V b) {
  LW_EACH_LANE(V, l % 2 == 0 ? a[Half * V::lanes / 2 + l / 2] : b[Half * V::lanes / 2 + l / 2]);
}

/// The even (0) or odd (1) lanes of `a`, then of `b`.
template <class V, lw::index Parity>
V unzip(V a, V b) {
  LW_EACH_LANE(V, LW_JOINED(2 * l + Parity, V::lanes));
}

/// Interleaves the even (0) or odd (1) lanes.
template <class V, lw::index Parity>
V transpose_pairs(V a, V b) {
  LW_EACH_LANE(V, l % 2 == 0 ? a[l / 2 * 2 + Parity] : b[l / 2 * 2 + Parity]);
}

template <class V, lw::index Group>
V reverse_groups(V a) {
  LW_EACH_LANE(V, a[l / Group * Group + Group - 1 - l % Group]);
}

/// A place beyond the table gives 0.
template <class V, class U>
V look_up(V table, U places) {
  LW_EACH_LANE(V, places[l] < V::lanes ? table[places[l] % V::lanes] : element_of<V>(0));
}

// A tuple is `Count` registers of type `V` in one row `T`.

template <class T, lw::index Count>
T load_deinterleaving(const element_of<T>* p) {
  constexpr lw::index lanes = T::lanes / Count;
  LW_EACH_LANE(T, p[l % lanes * Count + l / lanes]);
}

template <class T, lw::index Count>
void store_interleaving(element_of<T>* p, T a) {
  constexpr lw::index lanes = T::lanes / Count;
  for (lw::index l = 0; l < T::lanes; ++l) p[l] = a[l % Count * lanes + l / Count];
}

template <class V, class T>
V member(T a, lw::immediate number) {
  lw::assume(0 <= number && number < T::lanes / V::lanes);
  LW_EACH_LANE(V, a[number * V::lanes + l]);
}

template <class T, class V>
T join_three(V a, V b, V c) {
  LW_EACH_LANE(T, l < 2 * V::lanes ? LW_JOINED(l, V::lanes) : c[l % V::lanes]);
}

template <class T, class V>
T join_four(V a, V b, V c, V d) {
  T r;
  for (lw::index l = 0; l < T::lanes; ++l) {
    r[l] = l < 2 * V::lanes   ? LW_JOINED(l, V::lanes)
           : l < 3 * V::lanes ? c[l % V::lanes]
                              : d[l % V::lanes];
  }
  return r;
}

// Reductions. Sums are done in `Sum`, which for integers is unsigned.

template <class V, class Sum>
V pair_sums(V a, V b) {
  LW_EACH_LANE(V, Sum(LW_JOINED(2 * l, V::lanes)) + Sum(LW_JOINED(2 * l + 1, V::lanes)));
}

template <class V, class Result = element_of<V>>
Result wrapping_total(V a) {
  unsigned long long sum = 0;
  for (lw::index l = 0; l < V::lanes; ++l) sum += a[l];
  return sum;
}

template <class V>
element_of<V> total_in_order(element_of<V> start, V a) {
  element_of<V> sum = start;
  for (lw::index l = 0; l < V::lanes; ++l) sum += a[l];
  return sum;
}

template <class V>
element_of<V> total_of_two(V a) {
  return a[0] + a[1];
}

template <class V>
element_of<V> total_of_four(V a) {
  return (a[0] + a[1]) + (a[2] + a[3]);
}

template <class V>
element_of<V> least_lane(V a) {
  element_of<V> least = a[0];
  for (lw::index l = 1; l < V::lanes; ++l) least = lw::min(least, a[l]);
  return least;
}

template <class V>
element_of<V> greatest_lane(V a) {
  element_of<V> greatest = a[0];
  for (lw::index l = 1; l < V::lanes; ++l) greatest = lw::max(greatest, a[l]);
  return greatest;
}

template <class V>
element_of<V> least_lane_or_nan(V a) {
  element_of<V> least = a[0];
  for (lw::index l = 1; l < V::lanes; ++l) least = LW_LEAST(least, a[l]);
  return least;
}

template <class V>
element_of<V> greatest_lane_or_nan(V a) {
  element_of<V> greatest = a[0];
  for (lw::index l = 1; l < V::lanes; ++l) greatest = LW_GREATEST(greatest, a[l]);
  return greatest;
}
