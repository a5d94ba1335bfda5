// Widening, narrowing and dot products. The result's row comes first, and `First` is the first lane
// of a narrow operand that is used.
#pragma once

#include "arithmetic.h"

/// A narrow element as an operand of wrapping arithmetic in the wide row `V`.
#define LW_WIDENED(x) bits<V>(element_of<V>(x))

template <class V, class W>
V convert_upper(W a) {
  LW_EACH_LANE(V, a[V::lanes + l]);
}

template <class V, class W>
V widening_add(W a, W b) {
  LW_EACH_LANE(V, LW_WIDENED(a[l]) + LW_WIDENED(b[l]));
}

template <class V, class W>
V widening_subtract(W a, W b) {
  LW_EACH_LANE(V, LW_WIDENED(a[l]) - LW_WIDENED(b[l]));
}

template <class V, class W>
V add_widened(V sum, W a) {
  LW_EACH_LANE(V, bits<V>(sum[l]) + LW_WIDENED(a[l]));
}

template <class V, class W, lw::index First = 0>
V widening_multiply(W a, W b) {
  LW_EACH_LANE(V, LW_WIDENED(a[First + l]) * LW_WIDENED(b[First + l]));
}

template <class V, class W, lw::index First = 0>
V widening_accumulate(V sum, W a, W b) {
  LW_EACH_LANE(V,
               bits<V>(sum[l]) + LW_WIDENED(LW_WIDENED(a[First + l]) * LW_WIDENED(b[First + l])));
}

template <class V, class W>
V widening_pair_sums(W a) {
  LW_EACH_LANE(V, LW_WIDENED(a[2 * l]) + LW_WIDENED(a[2 * l + 1]));
}

template <class V, class W>
V accumulate_pairs(V sum, W a) {
  LW_EACH_LANE(V, bits<V>(sum[l]) + LW_WIDENED(a[2 * l]) + LW_WIDENED(a[2 * l + 1]));
}

/// The sum of four products, from lane `i` of `a` and lane `j` of `b`.
#define LW_DOT(i, j)                                                                   \
  (LW_WIDENED(a[i]) * LW_WIDENED(b[j]) + LW_WIDENED(a[i + 1]) * LW_WIDENED(b[j + 1]) + \
   LW_WIDENED(a[i + 2]) * LW_WIDENED(b[j + 2]) + LW_WIDENED(a[i + 3]) * LW_WIDENED(b[j + 3]))

template <class V, class W>
V accumulate_dots(V sum, W a, W b) {
  LW_EACH_LANE(V, bits<V>(sum[l]) + LW_DOT(4 * l, 4 * l));
}

template <class V, class W, class Groups>
V accumulate_dots_lane(V sum, W a, Groups b, lw::immediate group) {
  lw::assume(0 <= group && group < Groups::lanes / 4);
  LW_EACH_LANE(V, bits<V>(sum[l]) + LW_DOT(4 * l, 4 * group));
}

/// `V`'s range lies in `W`'s.
#define LW_CLAMPED(x) \
  lw::min<element_of<W>>(lw::max<element_of<W>>(x, lane_lowest<V>), lane_highest<V>)

template <class V, class W>
V narrow_saturating(W a) {
  LW_EACH_LANE(V, LW_CLAMPED(a[l]));
}

template <class V, class W>
V narrow_shifting(W a, lw::immediate n) {
  lw::assume(1 <= n && n <= lane_width<V>);
  LW_EACH_LANE(V, element_of<W>(a[l] >> int(n)));
}

template <class V, class W>
V narrow_rounding(W a, lw::immediate n) {
  lw::assume(1 <= n && n <= lane_width<V>);
  LW_EACH_LANE(V, (a[l] >> n) + (a[l] >> (n - 1) & 1));
}

template <class V, class W>
V narrow_rounding_saturating(W a, lw::immediate n) {
  lw::assume(1 <= n && n <= lane_width<V>);
  LW_EACH_LANE(V, LW_CLAMPED((a[l] >> n) + (a[l] >> (n - 1) & 1)));
}

/// Arm's conversion of a floating-point `x`: NaN gives 0, and what is out of range the nearest end.
#define LW_TRUNCATED(x)                                       \
  ((x) != (x)                              ? element_of<V>(0) \
   : (x) <= element_of<W>(lane_lowest<V>)  ? lane_lowest<V>   \
   : (x) >= element_of<W>(lane_highest<V>) ? lane_highest<V>  \
                                           : element_of<V>(x))

template <class V, class W>
V truncate_saturating(W a) {
  LW_EACH_LANE(V, LW_TRUNCATED(a[l]));
}

template <class V, class W>
V round_saturating(W a) {
  LW_EACH_LANE(V, LW_TRUNCATED(lw::rint(a[l])));
}

// The same bits as narrower or wider unsigned integers.

template <class V, class W>
V split_lanes(W a) {
  constexpr lw::index parts = V::lanes / W::lanes;
  LW_EACH_LANE(V, a[l / parts] >> (l % parts * lane_width<V>));
}

template <class V, class W>
V merge_lanes(W a) {
  constexpr lw::index parts = W::lanes / V::lanes;
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) {
    r[l] = 0;
    for (lw::index part = 0; part < parts; ++part)
      r[l] |= bits<V>(a[l * parts + part]) << (part * lane_width<W>);
  }
  return r;
}
