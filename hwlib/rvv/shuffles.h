// Permutations, interleaving loads and stores, and horizontal reductions.
#pragma once

#include "arithmetic.h"
#include "moves.h"

/// `U` numbers the lanes, `splat` broadcasts, and `first` reads lane 0.
#define LW_PERMUTATIONS(V, w, U, splat, first)                                                    \
  LW_INTRINSIC(V, w, vrgather_vx, spread_lane, 2, 1)                                              \
  LW_ON(read_lane, V, 2, "__riscv_" #first "(" LW_CALL_ON(vslidedown_vx, V, "{0}, {1}", "1") ")") \
  LW_ON(window, V, 2,                                                                             \
        LW_CALL(vslideup_vx, V, w,                                                                \
                LW_CALL(vslidedown_vx, V, w, "{0}, {2}") ", {1}, " LW_COUNT(w) " - {2}"))         \
  LW_INSTRUCTION(                                                                                 \
      reverse_##V, (reverse_groups<V, V::lanes>), 4,                                              \
      LW_CALL(vrgather_vv, V, w,                                                                  \
              "{0}, " LW_CALL(vrsub_vx, U, w, LW_LANE_NUMBERS(U, w) ", " LW_COUNT(w) " - 1")))    \
  LW_ON2(look_up, V, U, 4,                                                                        \
         LW_CALL(vrgather_vv, V##_mu, w,                                                          \
                 "__riscv_vmsltu({1}, " LW_COUNT(w) ", " LW_COUNT(w) "), " LW_CALL(               \
                     splat, V, w, "0") ", {0}, {1}"))
LW_PERMUTATIONS(f32m1, 32, u32m1, vfmv_v_f, vfmv_f)
LW_PERMUTATIONS(f64m1, 64, u64m1, vfmv_v_f, vfmv_f)
LW_PERMUTATIONS(i32m1, 32, u32m1, vmv_v_x, vmv_x)
LW_PERMUTATIONS(i16m1, 16, u16m1, vmv_v_x, vmv_x)
LW_PERMUTATIONS(u8m1, 8, u8m1, vmv_v_x, vmv_x)

// Two to four registers as one row, such as `f32m1x3`. They compute nothing.

constexpr lw::memory vx2{.registers = 16, .sizeless = true, .tuples = true};
constexpr lw::memory vx3{.registers = 10, .sizeless = true, .tuples = true};
constexpr lw::memory vx4{.registers = 8, .sizeless = true, .tuples = true};

#define LW_PACK_MEMBER(i, V, w) LW_CALL_ON(vle##w##_v, V, "{0} + " #i " * " LW_COUNT(w), "256")
#define LW_UNPACK_MEMBER(i, V, w) \
  LW_CALL(vse##w##_v, V, w, "{0} + " #i " * " LW_COUNT(w) ", __riscv_vget_" #V "({1}, " #i ")")
#define LW_TUPLE(V, w, stem, Element, n, join)                                                   \
  using V##x##n = lw::row<vx##n, V::element, n * V::lanes, #stem "x" #n "_t">;                   \
  LW_INSTRUCTION(__riscv_vlseg##n##e##w##_v_##V##x##n, (load_deinterleaving<V##x##n, n>), 2 * n, \
                 LW_CALL(vlseg##n##e##w##_v, V##x##n, w, LW_FROM(Element)))                      \
  LW_INSTRUCTION(__riscv_vsseg##n##e##w##_v_##V##x##n, (store_interleaving<V##x##n, n>), 2 * n,  \
                 LW_CALL(vsseg##n##e##w##_v, V##x##n, w, LW_INTO(Element) ", {1}"))              \
  LW_INSTRUCTION(__riscv_vget_v_##V##x##n##_##V, (member<V, V##x##n>), 0)                        \
  LW_INSTRUCTION(__riscv_vcreate_v_##V##x##n, (join<V##x##n, V>), 0)                             \
  constexpr lw::packing<V##x##n> V##x##n##_packing{                                              \
      "__riscv_vcreate_v_" #V "x" #n "(" LW_EACH_OF_##n(LW_PACK_MEMBER, V, w) ")",               \
      "(" LW_EACH_OF_##n(LW_UNPACK_MEMBER, V, w) ")"};
#define LW_TUPLES(...)                  \
  LW_TUPLE(__VA_ARGS__, 2, join_halves) \
  LW_TUPLE(__VA_ARGS__, 3, join_three)  \
  LW_TUPLE(__VA_ARGS__, 4, join_four)
LW_TUPLES(f32m1, 32, vfloat32m1, float)
LW_TUPLES(u8m1, 8, vuint8m1, uint8_t)

// A reduction starts from lane 0 of its second operand, and leaves its result there.
#define LW_REDUCED_BY(first, stem, V, w, operands) \
  "__riscv_" #first "(" LW_CALL(stem##_vs, V##_##V, w, operands) ")"
#define LW_REDUCTIONS(V, w, u, ...)                                                       \
  LW_ON(wrapping_total, V, 4, LW_REDUCED_BY(vmv_x, vredsum, V, w, "{0}, " LW_ZERO(V, w))) \
  LW_ON(least_lane, V, 4, LW_REDUCED_BY(vmv_x, vredmin##u, V, w, "{0}, {0}"))             \
  LW_ON(greatest_lane, V, 4, LW_REDUCED_BY(vmv_x, vredmax##u, V, w, "{0}, {0}"))
LW_WHOLE_INTEGERS(LW_REDUCTIONS)

template <class V>
element_of<V> least_number_in(V a) {
  element_of<V> least = a[0];
  for (lw::index l = 1; l < V::lanes; ++l)
    least = least != least ? a[l] : a[l] != a[l] ? least : LW_LEAST(least, a[l]);
  return least;
}

template <class V>
element_of<V> greatest_number_in(V a) {
  element_of<V> greatest = a[0];
  for (lw::index l = 1; l < V::lanes; ++l)
    greatest = greatest != greatest ? a[l] : a[l] != a[l] ? greatest : LW_GREATEST(greatest, a[l]);
  return greatest;
}

#define LW_FLOAT_REDUCTIONS(V, w, ...)                                                    \
  LW_ON(total_in_order, V, 4 * V::lanes,                                                  \
        LW_REDUCED_BY(vfmv_f, vfredosum, V, w, "{1}, " LW_CALL(vfmv_v_f, V, w, "{0}")))   \
  LW_ON(total_from_first, V, 4 * V::lanes,                                                \
        LW_REDUCED_BY(vfmv_f, vfredosum, V, w, "{0}, " LW_CALL(vfmv_v_f, V, w, "-0.0f"))) \
  LW_ON(least_number_in, V, 4, LW_REDUCED_BY(vfmv_f, vfredmin, V, w, "{0}, {0}"))         \
  LW_ON(greatest_number_in, V, 4, LW_REDUCED_BY(vfmv_f, vfredmax, V, w, "{0}, {0}"))
LW_WHOLE_FLOATS(LW_FLOAT_REDUCTIONS)
