// What the instructions on conditions do. `M` is a row of `bool`.
#pragma once

#include <loopwright/hardware.h>

template <class V, class M>
M less(V a, V b) {
  M r;
  for (lw::index l = 0; l < M::lanes; ++l) r[l] = a[l] < b[l];
  return r;
}

template <class V, class M>
M at_most(V a, V b) {
  M r;
  for (lw::index l = 0; l < M::lanes; ++l) r[l] = a[l] <= b[l];
  return r;
}

template <class V, class M>
M greater(V a, V b) {
  M r;
  for (lw::index l = 0; l < M::lanes; ++l) r[l] = a[l] > b[l];
  return r;
}

template <class V, class M>
M at_least(V a, V b) {
  M r;
  for (lw::index l = 0; l < M::lanes; ++l) r[l] = a[l] >= b[l];
  return r;
}

template <class V, class M>
M equal(V a, V b) {
  M r;
  for (lw::index l = 0; l < M::lanes; ++l) r[l] = a[l] == b[l];
  return r;
}

template <class V, class M>
M unequal(V a, V b) {
  M r;
  for (lw::index l = 0; l < M::lanes; ++l) r[l] = a[l] != b[l];
  return r;
}

template <class M>
M both(M a, M b) {
  M r;
  for (lw::index l = 0; l < M::lanes; ++l) r[l] = a[l] && b[l];
  return r;
}

template <class M>
M either(M a, M b) {
  M r;
  for (lw::index l = 0; l < M::lanes; ++l) r[l] = a[l] || b[l];
  return r;
}

template <class M>
M opposite(M a) {
  M r;
  for (lw::index l = 0; l < M::lanes; ++l) r[l] = !a[l];
  return r;
}

template <class M>
M lanes_below(lw::index n) {
  M r;
  for (lw::index l = 0; l < M::lanes; ++l) r[l] = l < n;
  return r;
}

template <class M>
M lanes_above(lw::index n) {
  M r;
  for (lw::index l = 0; l < M::lanes; ++l) r[l] = l > n;
  return r;
}

template <class M>
M lanes_at(lw::index n) {
  M r;
  for (lw::index l = 0; l < M::lanes; ++l) r[l] = l == n;
  return r;
}

template <class M>
M lanes_but(lw::index n) {
  M r;
  for (lw::index l = 0; l < M::lanes; ++l) r[l] = l != n;
  return r;
}

template <class V, class M>
V blend(M m, V a, V b) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = m[l] ? a[l] : b[l];
  return r;
}

template <class V, class M>
V load_where(const typename V::element* p, M m) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = m[l] ? p[l] : 0;
  return r;
}

template <class V, class M>
V broadcast_where(const typename V::element* p, M m) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = m[l] ? p[0] : 0;
  return r;
}

template <class V, class M>
V load_first_where(const typename V::element* p, M m, lw::index count) {
  lw::assume(1 <= count && count <= V::lanes);
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = l < count ? (m[l] ? p[l] : 0) : 0;
  return r;
}

template <class V, class M>
void store_where(typename V::element* p, M m, V a) {
  for (lw::index l = 0; l < V::lanes; ++l)
    if (m[l]) p[l] = a[l];
}

template <class V, class M>
void store_first_where(typename V::element* p, M m, V a, lw::index count) {
  lw::assume(1 <= count && count <= V::lanes);
  for (lw::index l = 0; l < count; ++l)
    if (m[l]) p[l] = a[l];
}

template <class V, class M, class W>
V truncate_where(W a, M m) {
  using Element = typename V::element;
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = m[l] ? Element(a[l]) : Element(0);
  return r;
}

template <class V, class M, class W>
V truncate_first_where(W a, M m, lw::index count) {
  lw::assume(1 <= count && count <= V::lanes);
  using Element = typename V::element;
  V r;
  for (lw::index l = 0; l < V::lanes; ++l)
    r[l] = l < count ? (m[l] ? Element(a[l]) : Element(0)) : Element(0);
  return r;
}
