// Arithmetic within a lane.
#pragma once

#include "elements.h"

// Floating point. The accumulator comes first.

template <class V>
V fused_accumulate(V sum, V a, V b) {
  LW_EACH_LANE(V, lw::fma(a[l], b[l], sum[l]));
}

template <class V>
V fused_deduct(V sum, V a, V b) {
  LW_EACH_LANE(V, lw::fma(-a[l], b[l], sum[l]));
}

template <class V>
V fused_accumulate_scalar(V sum, V a, element_of<V> x) {
  LW_EACH_LANE(V, lw::fma(a[l], x, sum[l]));
}

template <class V, class W>
V fused_accumulate_lane(V sum, V a, W b, lw::immediate lane) {
  lw::assume(0 <= lane && lane < W::lanes);
  LW_EACH_LANE(V, lw::fma(a[l], b[lane], sum[l]));
}

template <class V, class W>
V fused_deduct_lane(V sum, V a, W b, lw::immediate lane) {
  lw::assume(0 <= lane && lane < W::lanes);
  LW_EACH_LANE(V, lw::fma(-a[l], b[lane], sum[l]));
}

/// Two statements, so that no loop takes it for the multiply and add that it is.
template <class V>
V unfused_accumulate(V sum, V a, V b) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) {
    const element_of<V> product = a[l] * b[l];
    r[l] = sum[l] + product;
  }
  return r;
}

template <class V>
V multiply_scalar(V a, element_of<V> x) {
  LW_EACH_LANE(V, a[l] * x);
}

template <class V, class W>
V multiply_lane(V a, W b, lw::immediate lane) {
  lw::assume(0 <= lane && lane < W::lanes);
  LW_EACH_LANE(V, a[l] * b[lane]);
}

template <class V>
V float_distance(V a, V b) {
  LW_EACH_LANE(V, lw::fabs(a[l] - b[l]));
}

// Arm's and RISC-V's minima put -0 below +0. The sums give that zero, or else a NaN.
#define LW_LEAST(a, b) \
  ((a) < (b) ? (a) : (b) < (a) || ((a) == (b) && (a) != 0) ? (b) : -(-(a) - (b)))
#define LW_GREATEST(a, b) \
  ((b) < (a) ? (a) : (a) < (b) || ((a) == (b) && (a) != 0) ? (b) : (a) + (b))

template <class V>
V least_or_nan(V a, V b) {
  LW_EACH_LANE(V, LW_LEAST(a[l], b[l]));
}

template <class V>
V greatest_or_nan(V a, V b) {
  LW_EACH_LANE(V, LW_GREATEST(a[l], b[l]));
}

/// Only a quiet NaN gives way to the other operand. `Bits` is as wide as an element.
#define LW_IS_QUIET(x) \
  ((x) != (x) && (lw::bit_cast<Bits>(x) >> (lane_width<V> == 32 ? 22 : 51) & 1) != 0)
#define LW_PREFERRING_NUMBERS(otherwise) \
  LW_IS_QUIET(a[l]) ? b[l] : LW_IS_QUIET(b[l]) ? a[l] : otherwise(a[l], b[l])

template <class V, class Bits = unsigned_like<V>>
V least_unless_quiet(V a, V b) {
  LW_EACH_LANE(V, LW_PREFERRING_NUMBERS(LW_LEAST));
}

template <class V, class Bits = unsigned_like<V>>
V greatest_unless_quiet(V a, V b) {
  LW_EACH_LANE(V, LW_PREFERRING_NUMBERS(LW_GREATEST));
}

// Integers. A product goes back to its type before it is added, as the vectorizer writes it.

template <class V>
V wrapping_accumulate(V sum, V a, V b) {
  LW_EACH_LANE(V, bits<V>(sum[l]) + bits<V>(element_of<V>(bits<V>(a[l]) * bits<V>(b[l]))));
}

template <class V>
V wrapping_deduct(V sum, V a, V b) {
  LW_EACH_LANE(V, bits<V>(sum[l]) - bits<V>(element_of<V>(bits<V>(a[l]) * bits<V>(b[l]))));
}

template <class V>
V wrapping_multiply_scalar(V a, element_of<V> x) {
  LW_EACH_LANE(V, bits<V>(a[l]) * bits<V>(x));
}

template <class V>
V wrapping_distance(V a, V b) {
  LW_EACH_LANE(V, bits<V>(lw::max(a[l], b[l])) - bits<V>(lw::min(a[l], b[l])));
}

template <class V>
V clear_bits(V a, V b) {
  LW_EACH_LANE(V, a[l] & ~b[l]);
}

template <class V>
V count_ones(V a) {
  LW_EACH_LANE(V, lw::popcount(bits<V>(a[l])));
}

// Shifts. Those to the right leave out a distance of the whole width.

template <class V>
V shift_left_fixed(V a, lw::immediate n) {
  lw::assume(0 <= n && n < lane_width<V>);
  LW_EACH_LANE(V, bits<V>(a[l]) << int(n));
}

template <class V>
V shift_right_fixed(V a, lw::immediate n) {
  lw::assume(1 <= n && n < lane_width<V>);
  LW_EACH_LANE(V, a[l] >> int(n));
}

template <class V>
V shift_right_rounding(V a, lw::immediate n) {
  lw::assume(1 <= n && n < lane_width<V>);
  LW_EACH_LANE(V, (a[l] >> n) + (a[l] >> (n - 1) & 1));
}

template <class V>
V accumulate_shifted(V sum, V a, lw::immediate n) {
  lw::assume(1 <= n && n < lane_width<V>);
  LW_EACH_LANE(V, bits<V>(sum[l]) + bits<V>(element_of<V>(a[l] >> int(n))));
}

/// To the left by the low byte of each distance, or to the right if that is negative.
template <class V, class S>
V shift_either_way(V a, S distances) {
  V r;
  for (lw::index l = 0; l < V::lanes; ++l) {
    const int n = static_cast<signed char>(distances[l]);
    r[l] = n >= lane_width<V> ? 0
           : n >= 0           ? element_of<V>(bits<V>(a[l]) << n)
                              : element_of<V>(a[l] >> (lw::min(-n, lane_width<V>) - 1) >> 1);
  }
  return r;
}

// Saturation and halving, for elements of up to 32 bits.

#define LW_WITHIN(V, x) lw::min<long long>(lw::max<long long>(x, lane_lowest<V>), lane_highest<V>)

template <class V>
V add_saturating(V a, V b) {
  LW_EACH_LANE(V, LW_WITHIN(V, 0LL + a[l] + b[l]));
}

template <class V>
V subtract_saturating(V a, V b) {
  LW_EACH_LANE(V, LW_WITHIN(V, 0LL + a[l] - b[l]));
}

template <class V>
V magnitude_saturating(V a) {
  LW_EACH_LANE(V, LW_WITHIN(V, a[l] < 0 ? 0LL - a[l] : a[l]));
}

/// Half of `a + b + Bias`, rounded down.
template <class V, int Bias>
V add_halving(V a, V b) {
  LW_EACH_LANE(V, (0LL + a[l] + b[l] + Bias) >> 1);
}

/// The product of two fractions in [-1, 1), rounded down, or with `Rounds` to the nearest.
template <class V, bool Rounds>
V multiply_fractions(V a, V b) {
  constexpr long long bias = Rounds ? 1LL << (lane_width<V> - 2) : 0;
  LW_EACH_LANE(V, LW_WITHIN(V, (1LL * a[l] * b[l] + bias) >> (lane_width<V> - 1)));
}

// Comparisons that give all ones in the unsigned row `U`.

template <class V, class U>
U ones_if_less(V a, V b) {
  LW_EACH_LANE(U, a[l] < b[l] ? lane_highest<U> : lane_lowest<U>);
}

template <class V, class U>
U ones_if_at_most(V a, V b) {
  LW_EACH_LANE(U, a[l] <= b[l] ? lane_highest<U> : lane_lowest<U>);
}

template <class V, class U>
U ones_if_greater(V a, V b) {
  LW_EACH_LANE(U, a[l] > b[l] ? lane_highest<U> : lane_lowest<U>);
}

template <class V, class U>
U ones_if_at_least(V a, V b) {
  LW_EACH_LANE(U, a[l] >= b[l] ? lane_highest<U> : lane_lowest<U>);
}

template <class V, class U>
U ones_if_equal(V a, V b) {
  LW_EACH_LANE(U, a[l] == b[l] ? lane_highest<U> : lane_lowest<U>);
}

/// The bits of `a` where the mask has ones, and else those of `b`.
template <class V, class U>
V select_bits(U mask, V a, V b) {
  using Bits = element_of<U>;
  LW_EACH_LANE(V, lw::bit_cast<element_of<V>>(Bits((mask[l] & lw::bit_cast<Bits>(a[l])) |
                                                   (~mask[l] & lw::bit_cast<Bits>(b[l])))));
}
