// Lanes, halves, permutations, interleaving loads and stores, and horizontal reductions.
#pragma once

#include "../common/strided.h"
#include "meanings/shuffles.h"
#include "rows.h"

LW_NUMBERS(LW_INTRINSIC, vgetq_lane, read_lane, 1)

#define LW_PERMUTATIONS(t, V)                          \
  LW_INTRINSIC(t, V, vsetq_lane, write_lane, 1)        \
  LW_INTRINSIC(t, V, vdupq_laneq, spread_lane, 0.5)    \
  LW_INTRINSIC(t, V, vextq, window, 0.5)               \
  LW_INTRINSIC2(t, V, vzip1q, zip, 0, 0.5)             \
  LW_INTRINSIC2(t, V, vzip2q, zip, 1, 0.5)             \
  LW_INTRINSIC2(t, V, vuzp1q, unzip, 0, 0.5)           \
  LW_INTRINSIC2(t, V, vuzp2q, unzip, 1, 0.5)           \
  LW_INTRINSIC2(t, V, vtrn1q, transpose_pairs, 0, 0.5) \
  LW_INTRINSIC2(t, V, vtrn2q, transpose_pairs, 1, 0.5)
LW_PERMUTATIONS(f32, f32x4)
LW_PERMUTATIONS(f64, f64x2)
LW_PERMUTATIONS(s32, i32x4)
LW_PERMUTATIONS(s16, i16x8)
LW_PERMUTATIONS(u8, u8x16)
LW_INTRINSIC2(f32, f32x4, vrev64q, reverse_groups, 2, 0.5)
LW_INTRINSIC2(s16, i16x8, vrev64q, reverse_groups, 4, 0.5)
LW_INTRINSIC2(u8, u8x16, vrev64q, reverse_groups, 8, 0.5)
LW_INTRINSIC2(u8, u8x16, vrev32q, reverse_groups, 4, 0.5)
LW_INTRINSIC2(u8, u8x16, vqtbl1q, look_up, u8x16, 0.5)
LW_INTRINSIC2(s8, i8x16, vqtbl1q, look_up, u8x16, 0.5)

#define LW_HALVES(t, Whole, Half)                                         \
  LW_INSTRUCTION(vget_low_##t, (part_of<Half, Whole, 0>), 0)              \
  LW_INSTRUCTION(vget_high_##t, (part_of<Half, Whole, Half::lanes>), 0.5) \
  LW_INTRINSIC2(t, Whole, vcombine, join_halves, Half, 0.5)
LW_HALVES(f32, f32x4, f32x2)
LW_HALVES(s32, i32x4, i32x2)
LW_HALVES(u32, u32x4, u32x2)
LW_HALVES(s16, i16x8, i16x4)
LW_HALVES(u16, u16x8, u16x4)
LW_HALVES(s8, i8x16, i8x8)
LW_HALVES(u8, u8x16, u8x8)

// Two to four registers as one row, such as `f32x4x3`. They compute nothing.

constexpr lw::memory v128x2{.registers = 16, .tuples = true};
constexpr lw::memory v128x3{.registers = 10, .tuples = true};
constexpr lw::memory v128x4{.registers = 8, .tuples = true};

#define LW_TUPLE(t, V, stem, Element, n, join, members)                           \
  using V##x##n = lw::row<v128x##n, V::element, n * V::lanes, #stem "x" #n "_t">; \
  LW_INSTRUCTION(vld##n##q_##t, (load_deinterleaving<V##x##n, n>), n,             \
                 "vld" #n "q_" #t "((const " #Element "*)({0}))")                 \
  LW_INSTRUCTION(vst##n##q_##t, (store_interleaving<V##x##n, n>), n,              \
                 "vst" #n "q_" #t "((" #Element "*)({0}), {1})")                  \
  LW_ON2(member, V, V##x##n, 0, "{0}.val[{1}]")                                   \
  LW_ON2(join, V##x##n, V, 0, "(__extension__(" #stem "x" #n "_t){{" members "}})")
#define LW_TUPLES(t, V, stem, Element)                          \
  LW_TUPLE(t, V, stem, Element, 2, join_halves, "{0}, {1}")     \
  LW_TUPLE(t, V, stem, Element, 3, join_three, "{0}, {1}, {2}") \
  LW_TUPLE(t, V, stem, Element, 4, join_four, "{0}, {1}, {2}, {3}")
LW_TUPLES(f32, f32x4, float32x4, float)
LW_TUPLES(u8, u8x16, uint8x16, uint8_t)
LW_TUPLE(s16, i16x8, int16x8, int16_t, 2, join_halves, "{0}, {1}")

#define LW_IN_TURNS(t, V, stem, Element) \
  LW_ON(store_in_turns, V, 2,            \
        "vst2q_" #t "((" #Element "*)({0}), (__extension__(" #stem "x2_t){{{1}, {2}}}))")
LW_IN_TURNS(f32, f32x4, float32x4, float)
LW_IN_TURNS(s32, i32x4, int32x4, int32_t)
LW_IN_TURNS(u32, u32x4, uint32x4, uint32_t)
LW_IN_TURNS(s16, i16x8, int16x8, int16_t)
LW_IN_TURNS(u16, u16x8, uint16x8, uint16_t)
LW_IN_TURNS(s8, i8x16, int8x16, int8_t)
LW_IN_TURNS(u8, u8x16, uint8x16, uint8_t)

LW_INTRINSIC(f32, f32x4, vaddvq, total_of_four, 1)
LW_INTRINSIC(f64, f64x2, vaddvq, total_of_two, 0.5)
LW_INTRINSIC(f32, f32x2, vaddv, total_of_two, 0.5)
LW_INTEGERS(LW_INTRINSIC, vaddvq, wrapping_total, 1)
LW_INTRINSIC2(s8, i8x16, vaddlvq, wrapping_total, short, 2)
LW_INTRINSIC2(u8, u8x16, vaddlvq, wrapping_total, unsigned short, 2)
LW_INTRINSIC2(s16, i16x8, vaddlvq, wrapping_total, int, 1)
LW_INTRINSIC2(u16, u16x8, vaddlvq, wrapping_total, unsigned, 1)
LW_INTEGERS_TO_32(LW_INTRINSIC, vminvq, least_lane, 1)
LW_INTEGERS_TO_32(LW_INTRINSIC, vmaxvq, greatest_lane, 1)
LW_FLOATS(LW_INTRINSIC, vminvq, least_lane_or_nan, 1)
LW_FLOATS(LW_INTRINSIC, vmaxvq, greatest_lane_or_nan, 1)
LW_INTRINSIC2(f32, f32x4, vpaddq, pair_sums, float, 0.5)
LW_INTRINSIC2(f32, f32x2, vpadd, pair_sums, float, 0.5)
LW_INTRINSIC2(f64, f64x2, vpaddq, pair_sums, double, 0.5)
LW_INTRINSIC2(s32, i32x4, vpaddq, pair_sums, unsigned, 0.5)
