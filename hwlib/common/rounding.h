// The C library's exact functions of floats, and their bits.
#pragma once

#include "each_lane.h"

template <class V>
V round_down(V a) {
  LW_EACH_LANE(V, lw::floor(a[l]));
}

template <class V>
V round_up(V a) {
  LW_EACH_LANE(V, lw::ceil(a[l]));
}

template <class V>
V round_to_zero(V a) {
  LW_EACH_LANE(V, lw::trunc(a[l]));
}

template <class V>
V round_ties_even(V a) {
  LW_EACH_LANE(V, lw::rint(a[l]));
}

template <class V>
V round_ties_away(V a) {
  LW_EACH_LANE(V, lw::round(a[l]));
}

template <class V>
V with_sign_of(V a, V b) {
  LW_EACH_LANE(V, lw::copysign(a[l], b[l]));
}

template <class V, class W>
V same_bits(W a) {
  LW_EACH_LANE(V, lw::bit_cast<element_of<V>>(a[l]));
}
