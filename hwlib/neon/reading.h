// Intrinsics that sources use, and that no schedule needs to write.
#pragma once

#include "meanings/reading.h"
#include "rows.h"

#undef LW_FEATURES
#define LW_FEATURES "neon"

using i64x1 = lw::row<v64, long long, 1, "int64x1_t">;
using u64x1 = lw::row<v64, unsigned long long, 1, "uint64x1_t">;

#define LW_NARROW_HALVES(X, ...) \
  X(s8, i8x8, __VA_ARGS__)       \
  X(u8, u8x8, __VA_ARGS__) X(s16, i16x4, __VA_ARGS__) X(u16, u16x4, __VA_ARGS__)
#define LW_HALVES_64(X, ...) X(s64, i64x1, __VA_ARGS__) X(u64, u64x1, __VA_ARGS__)
#define LW_ALL_HALVES(X, ...) X(f32, f32x2, __VA_ARGS__) LW_INTEGER_HALVES(X, __VA_ARGS__)

// Moves.

LW_FLOATS(LW_INTRINSIC, vmovq_n, broadcast, 1)
LW_INTEGERS_TO_32(LW_INTRINSIC, vmovq_n, broadcast, 1)
LW_INTEGERS_TO_32(LW_INTRINSIC, vld1q_dup, load_into_all, 1)
LW_INTEGERS_32(LW_INTRINSIC, vld1q_lane, load_into_lane, 1)
LW_INTEGERS_TO_32(LW_INTRINSIC, vst1q_lane, store_from_lane, 1)
LW_ALL_HALVES(LW_INTRINSIC, vld1_dup, load_into_all, 1)
LW_ALL_HALVES(LW_INTRINSIC, vld1_lane, load_into_lane, 1)
LW_ALL_HALVES(LW_INTRINSIC, vst1_lane, store_from_lane, 1)
LW_ALL_HALVES(LW_INTRINSIC, vget_lane, read_lane, 1)
LW_HALVES_64(LW_INTRINSIC, vget_lane, read_lane, 1)
LW_ALL_HALVES(LW_INTRINSIC, vset_lane, write_lane, 1)
LW_ALL_HALVES(LW_INTRINSIC, vdup_lane, spread_lane, 1)
LW_ALL_HALVES(LW_INTRINSIC, vext, window, 1)
LW_PERMUTATIONS(u32, u32x4)
LW_PERMUTATIONS(u16, u16x8)
LW_PERMUTATIONS(s8, i8x16)
LW_HALVES(s64, i64x2, i64x1)
LW_HALVES(u64, u64x2, u64x1)
LW_INTRINSIC2(f32, f32x4, vdupq_lane, spread_lane_of, f32x2, 1)
LW_INTRINSIC2(s32, i32x4, vdupq_lane, spread_lane_of, i32x2, 1)
LW_INTRINSIC2(s16, i16x8, vdupq_lane, spread_lane_of, i16x4, 1)
LW_INTRINSIC2(f32, f32x2, vrev64, reverse_groups, 2, 1)
LW_INTRINSIC2(u8, u8x16, vrev16q, reverse_groups, 2, 1)

constexpr lw::memory v64x2{.registers = 16, .tuples = true};
constexpr lw::memory v64x3{.registers = 10, .tuples = true};
constexpr lw::memory v64x4{.registers = 8, .tuples = true};

#define LW_HALF_TUPLE(t, V, stem, n)                                             \
  using V##x##n = lw::row<v64x##n, V::element, n * V::lanes, #stem "x" #n "_t">; \
  LW_INTRINSIC2(t, V##x##n, vld##n, load_deinterleaving, n, n)                   \
  LW_INTRINSIC2(t, V##x##n, vst##n, store_interleaving, n, n)
LW_HALF_TUPLE(u8, u8x8, uint8x8, 2)
LW_HALF_TUPLE(u8, u8x8, uint8x8, 3)
LW_HALF_TUPLE(u8, u8x8, uint8x8, 4)
LW_HALF_TUPLE(s16, i16x4, int16x4, 2)
LW_HALF_TUPLE(f32, f32x2, float32x2, 2)
LW_TUPLE(s8, i8x16, int8x16, int8_t, 2, join_halves, "{0}, {1}")
LW_TUPLE(u16, u16x8, uint16x8, uint16_t, 2, join_halves, "{0}, {1}")
LW_TUPLE(s32, i32x4, int32x4, int32_t, 2, join_halves, "{0}, {1}")
LW_TUPLE(u32, u32x4, uint32x4, uint32_t, 2, join_halves, "{0}, {1}")

#define LW_IN_PAIRS(q, t, V)                         \
  LW_INTRINSIC2(t, V##x2, vzip##q, zip_both, V, 1)   \
  LW_INTRINSIC2(t, V##x2, vuzp##q, unzip_both, V, 1) \
  LW_INTRINSIC2(t, V##x2, vtrn##q, transpose_both, V, 1)
LW_IN_PAIRS(q, f32, f32x4)
LW_IN_PAIRS(q, s32, i32x4)
LW_IN_PAIRS(q, u32, u32x4)
LW_IN_PAIRS(q, s16, i16x8)
LW_IN_PAIRS(q, u16, u16x8)
LW_IN_PAIRS(q, u8, u8x16)
LW_IN_PAIRS(, u8, u8x8)
LW_IN_PAIRS(, s16, i16x4)

#define LW_BOTH_VIEWS(q, t, V, w, W)                            \
  LW_INTRINSIC2(t, W, vreinterpret##q##_##w, other_lanes, V, 0) \
  LW_INTRINSIC2(w, V, vreinterpret##q##_##t, other_lanes, W, 0)
LW_BOTH_VIEWS(q, s8, i8x16, s16, i16x8)
LW_BOTH_VIEWS(q, s8, i8x16, s32, i32x4)
LW_BOTH_VIEWS(q, s8, i8x16, u32, u32x4)
LW_BOTH_VIEWS(q, u8, u8x16, s16, i16x8)
LW_BOTH_VIEWS(q, u8, u8x16, s32, i32x4)
LW_BOTH_VIEWS(q, u8, u8x16, u64, u64x2)
LW_BOTH_VIEWS(q, u8, u8x16, f32, f32x4)
LW_BOTH_VIEWS(q, s16, i16x8, s32, i32x4)
LW_BOTH_VIEWS(q, s16, i16x8, u32, u32x4)
LW_BOTH_VIEWS(q, u16, u16x8, u64, u64x2)
LW_BOTH_VIEWS(q, s32, i32x4, s64, i64x2)
LW_BOTH_VIEWS(q, f32, f32x4, f64, f64x2)
LW_BOTH_VIEWS(, s8, i8x8, u8, u8x8)
LW_BOTH_VIEWS(, s16, i16x4, u16, u16x4)
LW_BOTH_VIEWS(, f32, f32x2, s32, i32x2)
LW_BOTH_VIEWS(, f32, f32x2, u32, u32x2)
LW_BOTH_VIEWS(, u8, u8x8, u16, u16x4)
LW_BOTH_VIEWS(, u8, u8x8, u32, u32x2)
LW_BOTH_VIEWS(, u8, u8x8, u64, u64x1)
LW_BOTH_VIEWS(, s8, i8x8, u32, u32x2)
LW_BOTH_VIEWS(, u16, u16x4, u32, u32x2)
LW_BOTH_VIEWS(, s16, i16x4, s32, i32x2)
LW_BOTH_VIEWS(, u32, u32x2, u64, u64x1)
LW_BOTH_VIEWS(, s32, i32x2, s64, i64x1)

// Floating point.

LW_INTRINSIC(f32, f32x2, vmla, unfused_accumulate, 1)
LW_INTRINSIC(f64, f64x2, vmlaq, unfused_accumulate, 1)
LW_FLOATS(LW_INTRINSIC, vmlsq, unfused_deduct, 1)
LW_INTRINSIC(f32, f32x4, vmlaq_n, unfused_accumulate_scalar, 1)
LW_INTRINSIC2(f32, f32x4, vmlaq_lane, unfused_accumulate_lane, f32x2, 1)
LW_INTRINSIC2(f32, f32x4, vmlaq_laneq, unfused_accumulate_lane, f32x4, 1)
LW_INTRINSIC(f32, f32x2, vmul_n, multiply_scalar, 1)

// Integers.

LW_NARROW_HALVES(LW_INTRINSIC, vadd, wrapping_add, 1)
LW_HALVES_64(LW_INTRINSIC, vadd, wrapping_add, 1)
LW_NARROW_HALVES(LW_INTRINSIC, vsub, wrapping_subtract, 1)
LW_NARROW_HALVES(LW_INTRINSIC, vmul, wrapping_multiply, 1)
LW_NARROW_HALVES(LW_LOGIC, )
LW_NARROW_HALVES(LW_INTRINSIC, vqadd, saturating_add, 1)
LW_NARROW_HALVES(LW_INTRINSIC, vqsub, saturating_subtract, 1)
LW_NARROW_HALVES(LW_INTRINSIC, vrhadd, rounding_average, 1)
LW_NARROW_HALVES(LW_INTRINSIC2, vhadd, add_halving, 0, 1)
LW_NARROW_HALVES(LW_INTRINSIC, vabd, wrapping_distance, 1)
LW_INTEGER_HALVES(LW_INTRINSIC, vshl_n, shift_left_fixed, 1)
LW_INTEGER_HALVES(LW_INTRINSIC, vshr_n, shift_right_fixed, 1)
LW_INTEGER_HALVES(LW_INTRINSIC2, vpadd, pair_sums, unsigned, 1)
LW_INTEGER_HALVES(LW_INTRINSIC, vaddv, wrapping_total, 1)
LW_NARROW_INTEGERS(LW_INTRINSIC2, vpaddq, pair_sums, unsigned, 1)
LW_INTRINSIC2(u32, u32x4, vpaddq, pair_sums, unsigned, 1)
LW_INTRINSIC2(s32, i32x4, vaddlvq, wrapping_total, long long, 1)
LW_INTRINSIC2(u32, u32x4, vaddlvq, wrapping_total, unsigned long long, 1)
LW_INTRINSIC(u8, u8x8, vcnt, count_ones, 1)
LW_INTRINSIC(s16, i16x8, vmulq_n, wrapping_multiply_scalar, 1)
LW_INTRINSIC(s32, i32x4, vmulq_n, wrapping_multiply_scalar, 1)
LW_INTEGERS_32(LW_INTRINSIC, vmlaq_n, wrapping_accumulate_scalar, 1)
LW_INTRINSIC(s16, i16x8, vmlaq_n, wrapping_accumulate_scalar, 1)
LW_INTRINSIC(u16, u16x8, vmlaq_n, wrapping_accumulate_scalar, 1)
LW_COMPARISONS(s8, i8x16, u8x16)
LW_COMPARISONS(u16, u16x8, u16x8)

#define LW_MORE_WIDENING(t, Half, Whole, w, Wide)                 \
  LW_INTRINSIC2(t, Wide, vmlsl, widening_deduct, Half, 1)         \
  LW_INTRINSIC2(t, Wide, vsubw, subtract_widened, Half, 1)        \
  LW_INTRINSIC2(t, Wide, vaddw_high, add_upper_widened, Whole, 1) \
  LW_INTRINSIC2(t, Wide, vshll_n, widening_shift, Half, 1)        \
  LW_INTRINSIC2(t, Wide, vabdl, widening_distance, Half, 1)       \
  LW_INTRINSIC2(t, Wide, vabal, accumulate_distance, Half, 1)     \
  LW_INTRINSIC2(w, Half, vqshrn_n, narrow_shifting_saturating, Wide, 1)
LW_MORE_WIDENING(s8, i8x8, i8x16, s16, i16x8)
LW_MORE_WIDENING(u8, u8x8, u8x16, u16, u16x8)
LW_MORE_WIDENING(s16, i16x4, i16x8, s32, i32x4)
LW_MORE_WIDENING(u16, u16x4, u16x8, u32, u32x4)
#define LW_WIDENING_BY_ONE(t, Half, Wide)                              \
  LW_INTRINSIC2(t, Wide, vmull_n, widening_multiply_scalar, Half, 1)   \
  LW_INTRINSIC2(t, Wide, vmlal_n, widening_accumulate_scalar, Half, 1) \
  LW_INTRINSIC2(t, Wide, vmlal_lane, widening_accumulate_lane, Half, 1)
LW_WIDENING_BY_ONE(s16, i16x4, i32x4)
LW_WIDENING_BY_ONE(u16, u16x4, u32x4)
LW_INTRINSIC2(s16, u8x8, vqshrun_n, narrow_shifting_saturating, i16x8, 1)
LW_INTRINSIC2(s32, u16x4, vqshrun_n, narrow_shifting_saturating, i32x4, 1)
LW_INTRINSIC2(s32, u16x4, vqrshrun_n, narrow_rounding_saturating, i32x4, 1)
LW_INTRINSIC2(u8, u16x4, vpaddl, widening_pair_sums, u8x8, 1)
LW_INTRINSIC2(u16, u32x2, vpaddl, widening_pair_sums, u16x4, 1)
LW_INTRINSIC2(u32, u64x1, vpaddl, widening_pair_sums, u32x2, 1)
