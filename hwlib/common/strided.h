// Moves between a row and memory at half or twice its density, or backwards.
#pragma once

#include "each_lane.h"

/// The elements between are not touched.
template <class V>
V load_every_other(const element_of<V>* p) {
  LW_EACH_LANE(V, p[2 * l]);
}

template <class V>
V load_each_twice(const element_of<V>* p) {
  LW_EACH_LANE(V, p[l / 2]);
}

/// The same from the middle of a pair.
template <class V>
V load_rest_twice(const element_of<V>* p) {
  LW_EACH_LANE(V, p[(l + 1) / 2]);
}

/// From the last element to the first.
template <class V>
V load_backwards(const element_of<V>* p) {
  LW_EACH_LANE(V, p[V::lanes - 1 - l]);
}

template <class V>
void store_in_turns(element_of<V>* p, V a, V b) {
  for (lw::index l = 0; l < V::lanes; ++l) {
    p[2 * l] = a[l];
    p[2 * l + 1] = b[l];
  }
}
