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
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = l < count ? p[l] : 0;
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

// 32-bit integers. The hardware wraps, which C does only for unsigned types.

template <class V>
V wrapping_add(V a, V b) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = int(unsigned(a[l]) + unsigned(b[l]));
  return r;
}

template <class V>
V wrapping_subtract(V a, V b) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = int(unsigned(a[l]) - unsigned(b[l]));
  return r;
}

template <class V>
V wrapping_multiply(V a, V b) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = int(unsigned(a[l]) * unsigned(b[l]));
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
