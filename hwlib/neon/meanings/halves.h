// Half floats. A float rounds their sums, products, quotients and roots harmlessly, so those need
// no meanings of their own, and a double does the same for a fused multiply and add.
#pragma once

#include "arithmetic.h"

template <class V>
V half_fused_accumulate(V sum, V a, V b) {
  LW_EACH_LANE(V, lw::fma(double(a[l]), double(b[l]), double(sum[l])));
}

template <class V>
V half_fused_deduct(V sum, V a, V b) {
  LW_EACH_LANE(V, lw::fma(-double(a[l]), double(b[l]), double(sum[l])));
}

template <class V>
V half_fused_accumulate_lane(V sum, V a, V b, lw::immediate lane) {
  lw::assume(0 <= lane && lane < V::lanes);
  LW_EACH_LANE(V, lw::fma(double(a[l]), double(b[lane]), double(sum[l])));
}

template <class V>
V half_square_root(V a) {
  LW_EACH_LANE(V, lw::sqrt(float(a[l])));
}

template <class V>
V half_magnitude(V a) {
  LW_EACH_LANE(V, lw::fabs(float(a[l])));
}

template <class V>
V half_least_or_nan(V a, V b) {
  LW_EACH_LANE(V, LW_LEAST(float(a[l]), float(b[l])));
}

template <class V>
V half_greatest_or_nan(V a, V b) {
  LW_EACH_LANE(V, LW_GREATEST(float(a[l]), float(b[l])));
}
