// Look-ups, stores and shifts in which each lane has an offset or a distance of its own.
#pragma once

#include "each_lane.h"
#include "meanings.h"

#define LW_CLAMPED(place, last) lw::min(lw::max(lw::index(place), lw::index(0)), last)

template <class V, class W>
V gather_clamped(const element_of<V>* p, W places, lw::index last) {
  lw::assume(0 <= last && last <= 0x7FFFFFFF);
  LW_EACH_LANE(V, p[LW_CLAMPED(places[l], last)]);
}

/// The table is a register.
template <class V, class W>
V pick_clamped(V table, W places, lw::index last) {
  lw::assume(0 <= last && last < V::lanes);
  LW_EACH_LANE(V, table[LW_CLAMPED(places[l], last)]);
}

template <class V, class W>
V pick_first_clamped(V table, W places, lw::index last, lw::index count) {
  lw::assume(0 <= last && last < V::lanes);
  lw::assume(1 <= count && count <= V::lanes);
  LW_EACH_LANE(V, l < count ? table[LW_CLAMPED(places[l], last)] : element_of<V>(0));
}

/// Where two lanes have one offset, the higher lane stays.
template <class V, class W>
void scatter(element_of<V>* p, W offsets, V a) {
  for (lw::index l = 0; l < V::lanes; ++l) p[offsets[l]] = a[l];
}

template <class V, class W>
void scatter_first(element_of<V>* p, W offsets, V a, lw::index count) {
  lw::assume(1 <= count && count <= V::lanes);
  for (lw::index l = 0; l < count; ++l) p[offsets[l]] = a[l];
}

template <class V>
void store_strided(element_of<V>* p, lw::index stride, V a, lw::index count) {
  lw::assume(-65536 <= stride && stride <= 65536);
  lw::assume(1 <= count && count <= V::lanes);
  for (lw::index l = 0; l < count; ++l) p[stride * l] = a[l];
}

template <class V, class W>
V shift_each_left(V a, W distances) {
  LW_EACH_LANE(V, bits<V>(a[l]) << distances[l]);
}

template <class V, class W>
V shift_each_right(V a, W distances) {
  LW_EACH_LANE(V, a[l] >> distances[l]);
}

template <class V, class W>
V shift_each_first_left(V a, W distances, lw::index count) {
  lw::assume(1 <= count && count <= V::lanes);
  LW_EACH_LANE(V, l < count ? element_of<V>(bits<V>(a[l]) << distances[l]) : 0);
}

template <class V, class W>
V shift_each_first_right(V a, W distances, lw::index count) {
  lw::assume(1 <= count && count <= V::lanes);
  LW_EACH_LANE(V, l < count ? a[l] >> distances[l] : 0);
}
