// What the meanings in this folder know of a row's elements. NEON, SVE and RVV share them.
#pragma once

#include "../../common/each_lane.h"
#include "../../common/meanings.h"
#include "../../common/per_lane.h"
#include "../../common/rounding.h"
#include "../../common/widening.h"

template <class V>
constexpr int lane_width = 8 * sizeof(element_of<V>);

template <class V>
constexpr element_of<V> lane_highest =
    element_of<V>(-1) < 0 ? (1ULL << (lane_width<V> - 1)) - 1 : ~0ULL;

template <class V>
constexpr element_of<V> lane_lowest = ~lane_highest<V>;

template <bool Condition, class Then, class Otherwise>
struct choice {
  using type = Then;
};
template <class Then, class Otherwise>
struct choice<false, Then, Otherwise> {
  using type = Otherwise;
};

/// For elements of 32 and 64 bits.
template <class V>
using unsigned_like = typename choice<lane_width<V> == 32, unsigned, unsigned long long>::type;

/// The 64-bit integer with an element's sign.
template <class V>
using widest_like = typename choice<(lane_lowest<V> < 0), long long, unsigned long long>::type;
