// Reductions over the lanes of a warp, each of which holds one element in a register.
#pragma once

#include "memories.h"

using lanes_f32 = lw::row<registers, float, 32, "float">;
using lanes_f64 = lw::row<registers, double, 32, "double">;
using lanes_i32 = lw::row<registers, int, 32, "int">;
using lanes_u32 = lw::row<registers, unsigned, 32, "unsigned">;
using lanes_i64 = lw::row<registers, long long, 32, "long long">;
using lanes_u64 = lw::row<registers, unsigned long long, 32, "unsigned long long">;

namespace shuffled {

/// Each step combines the lower half of the lanes that are left with the upper half.
#define LW_HALVE(count, combine) \
  for (lw::index l = 0; l < (count); ++l) t[l] = combine(t[l], t[l + (count)])
#define LW_ACROSS_WARP(name, combine)                                   \
  template <class V>                                                    \
  typename V::element name(V a) {                                       \
    typename V::element t[16];                                          \
    for (lw::index l = 0; l < 16; ++l) t[l] = combine(a[l], a[l + 16]); \
    LW_HALVE(8, combine);                                               \
    LW_HALVE(4, combine);                                               \
    LW_HALVE(2, combine);                                               \
    return combine(t[0], t[1]);                                         \
  }
#define LW_PLUS(a, b) ((a) + (b))
#define LW_WRAPPED(a, b)                                                \
  static_cast<typename V::element>(static_cast<unsigned long long>(a) + \
                                   static_cast<unsigned long long>(b))
LW_ACROSS_WARP(sum, LW_PLUS)
LW_ACROSS_WARP(wrapped_sum, LW_WRAPPED)
LW_ACROSS_WARP(minimum, lw::min)
LW_ACROSS_WARP(maximum, lw::max)
#undef LW_WRAPPED
#undef LW_PLUS
#undef LW_ACROSS_WARP
#undef LW_HALVE

// Every lane takes the first one's result: with NaN, they would not all compute the same.
#define LW_WARP_DETAILS(name, combined)                                \
  lw::details {                                                        \
    .cost = 12, .form = "lw_warp_" #name "({0})",                      \
    .helper =                                                          \
        "template <class T>\n"                                         \
        "static __device__ __forceinline__ T lw_warp_" #name           \
        "(T a) {\n"                                                    \
        "#pragma unroll\n"                                             \
        "  for (int distance = 16; distance > 0; distance /= 2) {\n"   \
        "    const T b = __shfl_xor_sync(0xffffffffu, a, distance);\n" \
        "    a = " combined                                            \
        ";\n"                                                          \
        "  }\n"                                                        \
        "  return __shfl_sync(0xffffffffu, a, 0);\n"                   \
        "}",                                                           \
    .team = lw::team::warp                                             \
  }
constexpr lw::details kSum = LW_WARP_DETAILS(sum, "a + b");
constexpr lw::details kWrappedSum = LW_WARP_DETAILS(wrapped_sum, "static_cast<T>(0ULL + a + b)");
constexpr lw::details kMinimum = LW_WARP_DETAILS(min, "b < a ? b : a");
constexpr lw::details kMaximum = LW_WARP_DETAILS(max, "a < b ? b : a");
#undef LW_WARP_DETAILS

}  // namespace shuffled

constexpr lw::instruction warp_sum_f32{shuffled::sum<lanes_f32>, shuffled::kSum};
constexpr lw::instruction warp_sum_f64{shuffled::sum<lanes_f64>, shuffled::kSum};
constexpr lw::instruction warp_sum_u32{shuffled::sum<lanes_u32>, shuffled::kSum};
constexpr lw::instruction warp_sum_u64{shuffled::sum<lanes_u64>, shuffled::kSum};
constexpr lw::instruction warp_sum_i32{shuffled::wrapped_sum<lanes_i32>, shuffled::kWrappedSum};
constexpr lw::instruction warp_sum_i64{shuffled::wrapped_sum<lanes_i64>, shuffled::kWrappedSum};
constexpr lw::instruction warp_min_f32{shuffled::minimum<lanes_f32>, shuffled::kMinimum};
constexpr lw::instruction warp_max_f32{shuffled::maximum<lanes_f32>, shuffled::kMaximum};
constexpr lw::instruction warp_min_f64{shuffled::minimum<lanes_f64>, shuffled::kMinimum};
constexpr lw::instruction warp_max_f64{shuffled::maximum<lanes_f64>, shuffled::kMaximum};
constexpr lw::instruction warp_min_i32{shuffled::minimum<lanes_i32>, shuffled::kMinimum};
constexpr lw::instruction warp_max_i32{shuffled::maximum<lanes_i32>, shuffled::kMaximum};
constexpr lw::instruction warp_min_u32{shuffled::minimum<lanes_u32>, shuffled::kMinimum};
constexpr lw::instruction warp_max_u32{shuffled::maximum<lanes_u32>, shuffled::kMaximum};
constexpr lw::instruction warp_min_i64{shuffled::minimum<lanes_i64>, shuffled::kMinimum};
constexpr lw::instruction warp_max_i64{shuffled::maximum<lanes_i64>, shuffled::kMaximum};
constexpr lw::instruction warp_min_u64{shuffled::minimum<lanes_u64>, shuffled::kMinimum};
constexpr lw::instruction warp_max_u64{shuffled::maximum<lanes_u64>, shuffled::kMaximum};
