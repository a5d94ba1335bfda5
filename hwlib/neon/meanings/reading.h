// What the intrinsics do that only sources use.
#pragma once

#include "shuffles.h"
#include "widths.h"

/// The unsigned integer of an element's size.
template <class V>
using pattern_of = typename choice<
    lane_width<V> == 8, unsigned char,
    typename choice<lane_width<V> == 16, unsigned short, unsigned_like<V>>::type>::type;

template <class V, class W>
  requires(V::lanes >= W::lanes)
V other_lanes(W a) {
  constexpr lw::index parts = V::lanes / W::lanes;
  LW_EACH_LANE(V, lw::bit_cast<element_of<V>>(pattern_of<V>(
                      lw::bit_cast<pattern_of<W>>(a[l / parts]) >> (l % parts * lane_width<V>))));
}

template <class V, class W>
  requires(V::lanes < W::lanes)
V other_lanes(W a) {
  constexpr lw::index parts = W::lanes / V::lanes;
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) {
    pattern_of<V> all = lw::bit_cast<pattern_of<W>>(a[l * parts]);
    for (lw::index part = 1; part < parts; ++part)
      all |= pattern_of<V>(lw::bit_cast<pattern_of<W>>(a[l * parts + part]))
             << (part * lane_width<W>);
    r[l] = lw::bit_cast<element_of<V>>(all);
  }
  return r;
}

template <class V, class W>
V spread_lane_of(W a, lw::immediate lane) {
  lw::assume(0 <= lane && lane < W::lanes);
  LW_EACH_LANE(V, a[lane]);
}

// These round the product before they add it.

template <class V>
V unfused_deduct(V sum, V a, V b) {
  LW_EACH_LANE(V, sum[l] - a[l] * b[l]);
}

template <class V>
V unfused_accumulate_scalar(V sum, V a, element_of<V> x) {
  LW_EACH_LANE(V, sum[l] + a[l] * x);
}

template <class V, class W>
V unfused_accumulate_lane(V sum, V a, W b, lw::immediate lane) {
  lw::assume(0 <= lane && lane < W::lanes);
  LW_EACH_LANE(V, sum[l] + a[l] * b[lane]);
}

template <class V>
V wrapping_accumulate_scalar(V sum, V a, element_of<V> x) {
  LW_EACH_LANE(V, bits<V>(sum[l]) + bits<V>(a[l]) * bits<V>(x));
}

template <class V, class W>
V widening_multiply_scalar(W a, element_of<W> x) {
  LW_EACH_LANE(V, LW_WIDENED(a[l]) * LW_WIDENED(x));
}

template <class V, class W>
V widening_accumulate_scalar(V sum, W a, element_of<W> x) {
  LW_EACH_LANE(V, bits<V>(sum[l]) + LW_WIDENED(a[l]) * LW_WIDENED(x));
}

template <class V, class W>
V widening_accumulate_lane(V sum, W a, W b, lw::immediate lane) {
  lw::assume(0 <= lane && lane < W::lanes);
  LW_EACH_LANE(V, bits<V>(sum[l]) + LW_WIDENED(a[l]) * LW_WIDENED(b[lane]));
}

template <class V, class W>
V widening_deduct(V sum, W a, W b) {
  LW_EACH_LANE(V, bits<V>(sum[l]) - LW_WIDENED(a[l]) * LW_WIDENED(b[l]));
}

template <class V, class W>
V subtract_widened(V sum, W a) {
  LW_EACH_LANE(V, bits<V>(sum[l]) - LW_WIDENED(a[l]));
}

template <class V, class W>
V add_upper_widened(V sum, W a) {
  LW_EACH_LANE(V, bits<V>(sum[l]) + LW_WIDENED(a[V::lanes + l]));
}

template <class V, class W>
V widening_shift(W a, lw::immediate n) {
  lw::assume(0 <= n && n <= lane_width<W>);
  LW_EACH_LANE(V, LW_WIDENED(a[l]) << int(n));
}

#define LW_DISTANCE (LW_WIDENED(lw::max(a[l], b[l])) - LW_WIDENED(lw::min(a[l], b[l])))

template <class V, class W>
V widening_distance(W a, W b) {
  LW_EACH_LANE(V, LW_DISTANCE);
}

template <class V, class W>
V accumulate_distance(V sum, W a, W b) {
  LW_EACH_LANE(V, bits<V>(sum[l]) + LW_DISTANCE);
}

template <class V, class W>
V narrow_shifting_saturating(W a, lw::immediate n) {
  lw::assume(1 <= n && n <= lane_width<V>);
  LW_EACH_LANE(V, LW_CLAMPED(a[l] >> int(n)));
}

// Two registers as one row `T`.

template <class T, class V>
T zip_both(V a, V b) {
  LW_EACH_LANE(T, l % 2 == 0 ? a[l / 2] : b[l / 2]);
}

template <class T, class V>
T unzip_both(V a, V b) {
  LW_EACH_LANE(T, LW_JOINED(l % V::lanes * 2 + l / V::lanes, V::lanes));
}

template <class T, class V>
T transpose_both(V a, V b) {
  LW_EACH_LANE(T, l % 2 == 0 ? a[l % V::lanes + l / V::lanes] : b[l % V::lanes - 1 + l / V::lanes]);
}
