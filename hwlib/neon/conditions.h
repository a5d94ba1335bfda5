// Comparisons, masks, blends, and the moves that a mask steers.
#pragma once

#include "../common/conditions.h"
#include "meanings/arithmetic.h"
#include "moves.h"

// The intrinsics, whose masks are unsigned integers.

#define LW_COMPARISONS(t, V, U)                        \
  LW_INTRINSIC2(t, V, vcltq, ones_if_less, U, 0.5)     \
  LW_INTRINSIC2(t, V, vcleq, ones_if_at_most, U, 0.5)  \
  LW_INTRINSIC2(t, V, vcgtq, ones_if_greater, U, 0.5)  \
  LW_INTRINSIC2(t, V, vcgeq, ones_if_at_least, U, 0.5) \
  LW_INTRINSIC2(t, V, vceqq, ones_if_equal, U, 0.5)    \
  LW_INTRINSIC2(t, V, vbslq, select_bits, U, 0.5)
LW_COMPARISONS(f32, f32x4, u32x4)
LW_COMPARISONS(f64, f64x2, u64x2)
LW_COMPARISONS(s32, i32x4, u32x4)
LW_COMPARISONS(u32, u32x4, u32x4)
LW_COMPARISONS(s16, i16x8, u16x8)
LW_COMPARISONS(u8, u8x16, u8x16)

// The same with rows of `bool`, as loops have them.

#define LW_TESTS(V, M, q, t, before, after)                               \
  LW_ON2(less, V, M, 0.5, before "vclt" #q "_" #t "({0}, {1})" after)     \
  LW_ON2(at_most, V, M, 0.5, before "vcle" #q "_" #t "({0}, {1})" after)  \
  LW_ON2(greater, V, M, 0.5, before "vcgt" #q "_" #t "({0}, {1})" after)  \
  LW_ON2(at_least, V, M, 0.5, before "vcge" #q "_" #t "({0}, {1})" after) \
  LW_ON2(equal, V, M, 0.5, before "vceq" #q "_" #t "({0}, {1})" after)    \
  LW_ON2(unequal, V, M, 1, "~" before "vceq" #q "_" #t "({0}, {1})" after)
#define LW_WHOLE_TESTS(t, V, M) LW_TESTS(V, M, q, t, "", "")
#define LW_HALF_TESTS(t, V) \
  LW_TESTS(V, boolx2, , t, "vreinterpretq_u64_s64(vmovl_s32(vreinterpret_s32_u32(", ")))")
LW_WHOLE_TESTS(f32, f32x4, boolx4)
LW_WHOLE_TESTS(s32, i32x4, boolx4)
LW_WHOLE_TESTS(u32, u32x4, boolx4)
LW_WHOLE_TESTS(f64, f64x2, boolx2)
LW_INTEGERS_64(LW_WHOLE_TESTS, boolx2)
LW_HALF_TESTS(f32, f32x2)
LW_HALF_TESTS(s32, i32x2)
LW_HALF_TESTS(u32, u32x2)

#define LW_MASK(M, Vector, lanes, width, S)                                                      \
  LW_ON(both, M, 0.5, "vandq_u" #width "({0}, {1})")                                             \
  LW_ON(either, M, 0.5, "vorrq_u" #width "({0}, {1})")                                           \
  LW_ON(opposite, M, 0.5, "~{0}")                                                                \
  LW_ON(copy, M, 0, "{0}")                                                                       \
  LW_ON(broadcast, M, 1, "vdupq_n_u" #width "(-(uint" #width "_t){0})")                          \
  LW_ON2(blend, M, M, 0.5, "vbslq_u" #width "({0}, {1}, {2})")                                   \
  LW_ON(lanes_below, M, 2, "vcltzq_s" #width "(lw_lanes_past_" #S "({0}))", lanes_past_##S)      \
  LW_ON(lanes_above, M, 2, "vcgtzq_s" #width "(lw_lanes_past_" #S "({0}))", lanes_past_##S)      \
  LW_ON(lanes_at, M, 2, "vceqzq_s" #width "(lw_lanes_past_" #S "({0}))", lanes_past_##S)         \
  LW_ON(lanes_but, M, 2, "~vceqzq_s" #width "(lw_lanes_past_" #S "({0}))", lanes_past_##S)       \
  constexpr const char* load_mask##lanes = LW_LANE_LOADER(                                       \
      "lw_load_first_" #M, Vector, uint8_t, lanes, "int count", "if (l < count) r[l] = -p[l];"); \
  LW_ON(load_first, M, lanes, "lw_load_first_" #M "({0}, {1})", load_mask##lanes)                \
  LW_ON(store_first, M, lanes, "lw_store_first_" #M "({0}, {1}, {2})",                           \
        LW_LANE_STORER("lw_store_first_" #M, uint8_t, lanes, "int count, " #Vector " a",         \
                       "if (l < count) p[l] = a[l] & 1;"))
LW_MASK(boolx4, uint32x4_t, 4, 32, i32x4)
LW_MASK(boolx2, uint64x2_t, 2, 64, i64x2)
LW_ON(load, boolx4, 2, "vcgtq_u32(lw_load_u8x4({0}), vdupq_n_u32(0))", load_four_u8)
LW_ON(load, boolx2, 2, "lw_load_first_boolx2({0}, 2)", load_mask2)

#define LW_MASK_OF_4 "uint32x4_t mask, "
#define LW_MASK_OF_2 "uint64x2_t mask, "
#define LW_LOAD_WHERE(V, Vector, Element, lanes)                                              \
  LW_LANE_LOADER("lw_load_where_" #V, Vector, Element, lanes, LW_MASK_OF_##lanes "int count", \
                 "if (l < count && mask[l]) r[l] = p[l];")
#define LW_STEERED(V, Vector, Element, lanes, blend_form)                                      \
  LW_ON2(blend, V, boolx##lanes, 0.5, blend_form)                                              \
  LW_ON2(load_where, V, boolx##lanes, 2 * lanes, "lw_load_where_" #V "({0}, {1}, " #lanes ")", \
         LW_LOAD_WHERE(V, Vector, Element, lanes))                                             \
  LW_ON2(load_first_where, V, boolx##lanes, 2 * lanes, "lw_load_where_" #V "({0}, {1}, {2})",  \
         LW_LOAD_WHERE(V, Vector, Element, lanes))                                             \
  LW_ON2(store_first_where, V, boolx##lanes, 2 * lanes,                                        \
         "lw_store_where_" #V "({0}, {1}, {2}, {3})",                                          \
         LW_LANE_STORER("lw_store_where_" #V, Element, lanes,                                  \
                        LW_MASK_OF_##lanes #Vector " a, int count",                            \
                        "if (l < count && mask[l]) p[l] = a[l];"))
LW_STEERED(f32x4, float32x4_t, float, 4, "vbslq_f32({0}, {1}, {2})")
LW_STEERED(i32x4, int32x4_t, int32_t, 4, "vbslq_s32({0}, {1}, {2})")
LW_STEERED(u32x4, uint32x4_t, uint32_t, 4, "vbslq_u32({0}, {1}, {2})")
LW_STEERED(i16x4, int16x4_t, int16_t, 4, "vbsl_s16(vmovn_u32({0}), {1}, {2})")
LW_STEERED(u16x4, uint16x4_t, uint16_t, 4, "vbsl_u16(vmovn_u32({0}), {1}, {2})")
LW_STEERED(i8x4, int32x4_t, int8_t, 4, "vbslq_s32({0}, {1}, {2})")
LW_STEERED(u8x4, uint32x4_t, uint8_t, 4, "vbslq_u32({0}, {1}, {2})")
LW_STEERED(f64x2, float64x2_t, double, 2, "vbslq_f64({0}, {1}, {2})")
LW_STEERED(i64x2, int64x2_t, int64_t, 2, "vbslq_s64({0}, {1}, {2})")
LW_STEERED(u64x2, uint64x2_t, uint64_t, 2, "vbslq_u64({0}, {1}, {2})")
LW_STEERED(f32x2, float32x2_t, float, 2, "vbsl_f32(vmovn_u64({0}), {1}, {2})")
LW_STEERED(i32x2, int32x2_t, int32_t, 2, "vbsl_s32(vmovn_u64({0}), {1}, {2})")
LW_STEERED(u32x2, uint32x2_t, uint32_t, 2, "vbsl_u32(vmovn_u64({0}), {1}, {2})")

#define LW_BROADCAST_WHERE(t, V, M, lanes32)                                                   \
  LW_ON2(broadcast_where, V, M, 3,                                                             \
         "vbslq_" #t "({1}, vdupq_n_" #t "(vmaxvq_u32(" lanes32 ") ? *({0}) : 0), vdupq_n_" #t \
         "(0))")
LW_BROADCAST_WHERE(f32, f32x4, boolx4, "{1}")
LW_BROADCAST_WHERE(s32, i32x4, boolx4, "{1}")
LW_BROADCAST_WHERE(f64, f64x2, boolx2, "vreinterpretq_u32_u64({1})")
