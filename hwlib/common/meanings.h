// What the instructions do, for rows of any type and length.
#pragma once

#include <loopwright/hardware.h>

// Moves.

template <class V>
V load(const typename V::element* p) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = p[l];
  return r;
}

template <class V>
void store(typename V::element* p, V a) {
  for (lw::index l = 0; l < V::lanes; ++l) p[l] = a[l];
}

/// The other lanes are cleared, and their memory is not touched.
template <class V>
V load_first(const typename V::element* p, lw::index count) {
  lw::assume(1 <= count && count <= V::lanes);
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = l < count ? p[l] : typename V::element(0);
  return r;
}

template <class V>
void store_first(typename V::element* p, lw::index count, V a) {
  lw::assume(1 <= count && count <= V::lanes);
  for (lw::index l = 0; l < count; ++l) p[l] = a[l];
}

template <class V>
V broadcast(typename V::element x) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = x;
  return r;
}

template <class V>
V zero() {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = 0;
  return r;
}

template <class V>
V copy(V a) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = a[l];
  return r;
}

template <class V>
V keep_first(V a, V b, lw::index count) {
  lw::assume(1 <= count && count <= V::lanes);
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = l < count ? a[l] : b[l];
  return r;
}

template <class V, class W>
V convert(W a) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = static_cast<typename V::element>(a[l]);
  return r;
}

/// For conversions that C leaves undefined on some values.
template <class V, class W>
V convert_first(W a, lw::index count) {
  lw::assume(1 <= count && count <= V::lanes);
  V r;
  for (lw::index l = 0; l < V::lanes; ++l)
    r[l] = l < count ? static_cast<typename V::element>(a[l]) : typename V::element(0);
  return r;
}

template <class V, class W>
V gather(const typename V::element* p, W offsets) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = p[offsets[l]];
  return r;
}

template <class V, class W>
V gather_first(const typename V::element* p, W offsets, lw::index count) {
  lw::assume(1 <= count && count <= V::lanes);
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = l < count ? p[offsets[l]] : 0;
  return r;
}

// Floating point.

template <class V>
V add(V a, V b) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = a[l] + b[l];
  return r;
}

template <class V>
V subtract(V a, V b) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = a[l] - b[l];
  return r;
}

template <class V>
V multiply(V a, V b) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = a[l] * b[l];
  return r;
}

template <class V>
V divide(V a, V b) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = a[l] / b[l];
  return r;
}

template <class V>
V square_root(V a) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = lw::sqrt(a[l]);
  return r;
}

/// On a NaN or two zeros x86 gives its second operand, where `std::min` gives its first.
template <class V>
V minimum_or_second(V a, V b) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = lw::min(b[l], a[l]);
  return r;
}

template <class V>
V maximum_or_second(V a, V b) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = lw::max(b[l], a[l]);
  return r;
}

template <class V>
V fmadd(V a, V b, V c) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = lw::fma(a[l], b[l], c[l]);
  return r;
}

template <class V>
V fmsub(V a, V b, V c) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = lw::fma(a[l], b[l], -c[l]);
  return r;
}

template <class V>
V fnmadd(V a, V b, V c) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = lw::fma(-a[l], b[l], c[l]);
  return r;
}

template <class V>
V fnmsub(V a, V b, V c) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = lw::fma(-a[l], b[l], -c[l]);
  return r;
}

template <class V>
V negate(V a) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = -a[l];
  return r;
}

template <class V>
V magnitude(V a) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = lw::fabs(a[l]);
  return r;
}

template <class V>
V exponential(V a) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = lw::exp(a[l]);
  return r;
}

template <class V>
V logarithm(V a) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = lw::log(a[l]);
  return r;
}

template <class V>
V hyperbolic_tangent(V a) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = lw::tanh(a[l]);
  return r;
}

template <class V>
V reciprocal_root(V a) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = 1 / lw::sqrt(a[l]);
  return r;
}

// Integers. The hardware wraps, which C does only for unsigned types.

template <class Element>
struct wrapping {
  using type = unsigned;
};
template <>
struct wrapping<long long> {
  using type = unsigned long long;
};
template <>
struct wrapping<unsigned long long> : wrapping<long long> {};

template <class V>
using bits = typename wrapping<typename V::element>::type;

template <class V>
V wrapping_add(V a, V b) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = bits<V>(a[l]) + bits<V>(b[l]);
  return r;
}

template <class V>
V wrapping_subtract(V a, V b) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = bits<V>(a[l]) - bits<V>(b[l]);
  return r;
}

template <class V>
V wrapping_multiply(V a, V b) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = bits<V>(a[l]) * bits<V>(b[l]);
  return r;
}

template <class V>
V wrapping_negate(V a) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = -bits<V>(a[l]);
  return r;
}

template <class V>
V wrapping_magnitude(V a) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l)
    r[l] = lw::max(a[l], typename V::element(-bits<V>(a[l])));
  return r;
}

template <class V>
V shift_left(V a, lw::index count) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = bits<V>(a[l]) << int(count);
  return r;
}

template <class V>
V shift_right(V a, lw::index count) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = a[l] >> int(count);
  return r;
}

/// For a distance that C might leave undefined in a lane that the original does not have.
template <class V>
V shift_first_left(V a, lw::index distance, lw::index count) {
  lw::assume(1 <= count && count <= V::lanes);
  using Element = typename V::element;
  V r;
  for (lw::index l = 0; l < V::lanes; ++l)
    r[l] = l < count ? Element(bits<V>(a[l]) << int(distance)) : 0;
  return r;
}

template <class V>
V shift_first_right(V a, lw::index distance, lw::index count) {
  lw::assume(1 <= count && count <= V::lanes);
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = l < count ? a[l] >> int(distance) : 0;
  return r;
}

template <class V>
V divide_by(V a, lw::index divisor) {
  lw::assume(1 <= divisor && divisor <= 32767);
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = a[l] / typename V::element(divisor);
  return r;
}

template <class V>
V bitwise_not(V a) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = ~a[l];
  return r;
}

template <class V>
V count_from(lw::index start) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = typename V::element(start + l);
  return r;
}

template <class V>
V minimum(V a, V b) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = lw::min(a[l], b[l]);
  return r;
}

template <class V>
V maximum(V a, V b) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = lw::max(a[l], b[l]);
  return r;
}

template <class V>
V bitwise_and(V a, V b) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = a[l] & b[l];
  return r;
}

template <class V>
V bitwise_or(V a, V b) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = a[l] | b[l];
  return r;
}

template <class V>
V bitwise_xor(V a, V b) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = a[l] ^ b[l];
  return r;
}
