// What the length-agnostic libraries share: their numbers of lanes, and the meanings that need
// real masks.
#pragma once

#include "../../common/conditions.h"
#include "declare.h"
#include "shuffles.h"
#include "widths.h"

// For each width of a lane. Forms spell these, so they are plain numbers.
#if LW_VECTOR_BITS == 128
#define LW_LANES_8 16
#define LW_LANES_16 8
#define LW_LANES_32 4
#define LW_LANES_64 2
#elif LW_VECTOR_BITS == 256
#define LW_LANES_8 32
#define LW_LANES_16 16
#define LW_LANES_32 8
#define LW_LANES_64 4
#elif LW_VECTOR_BITS == 512
#define LW_LANES_8 64
#define LW_LANES_16 32
#define LW_LANES_32 16
#define LW_LANES_64 8
#else
#error "LW_VECTOR_BITS must be 128, 256 or 512"
#endif

/// The number of lanes of `width` bits, as a string.
#define LW_COUNT(width) LW_TEXT(LW_LANES_##width)

#define LW_OPERANDS_1 "{0}"
#define LW_OPERANDS_2 "{0}, {1}"
#define LW_OPERANDS_3 "{0}, {1}, {2}"

/// A list of the strings `X(i, ...)`, one for each member of a tuple.
#define LW_EACH_OF_2(X, ...) X(0, __VA_ARGS__) ", " X(1, __VA_ARGS__)
#define LW_EACH_OF_3(X, ...) LW_EACH_OF_2(X, __VA_ARGS__) ", " X(2, __VA_ARGS__)
#define LW_EACH_OF_4(X, ...) LW_EACH_OF_3(X, __VA_ARGS__) ", " X(3, __VA_ARGS__)

/// For a divisor that may be 0 in a lane that the original does not have.
template <class V>
V divide_leading(V a, V b, lw::index count) {
  lw::assume(1 <= count && count <= V::lanes);
  LW_EACH_LANE(V, l < count ? a[l] / b[l] : 0);
}

template <class V>
V load_spaced(const element_of<V>* p, lw::index stride) {
  lw::assume(-65536 <= stride && stride <= 65536);
  LW_EACH_LANE(V, p[stride * l]);
}

template <class V>
V load_first_spaced(const element_of<V>* p, lw::index stride, lw::index count) {
  lw::assume(-65536 <= stride && stride <= 65536);
  lw::assume(1 <= count && count <= V::lanes);
  LW_EACH_LANE(V, l < count ? p[stride * l] : 0);
}

template <class V, class W, class M>
V gather_chosen(const element_of<V>* p, W offsets, M m) {
  LW_EACH_LANE(V, m[l] ? p[offsets[l]] : 0);
}

template <class V, class W, class M>
void scatter_chosen(element_of<V>* p, W offsets, M m, V a) {
  for (lw::index l = 0; l < V::lanes; ++l)
    if (m[l]) p[offsets[l]] = a[l];
}

template <class V, class M>
V add_chosen(M m, V a, V b) {
  LW_EACH_LANE(V, m[l] ? a[l] + b[l] : a[l]);
}

template <class V, class M>
V multiply_chosen(M m, V a, V b) {
  LW_EACH_LANE(V, m[l] ? a[l] * b[l] : a[l]);
}

template <class V, class M>
V accumulate_chosen(M m, V sum, V a, V b) {
  LW_EACH_LANE(V, m[l] ? lw::fma(a[l], b[l], sum[l]) : sum[l]);
}

template <class M>
unsigned long long count_chosen(M m) {
  unsigned long long count = 0;
  for (lw::index l = 0; l < M::lanes; ++l) count += m[l];
  return count;
}

template <class V>
element_of<V> total_from_first(V a) {
  element_of<V> sum = a[0];
  for (lw::index l = 1; l < V::lanes; ++l) sum += a[l];
  return sum;
}
