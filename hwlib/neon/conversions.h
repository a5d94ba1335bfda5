// Conversions, widening and narrowing. A meaning's first row is its result.
#pragma once

#include "../common/conditions.h"
#include "meanings/widths.h"
#include "rows.h"

#define LW_SAME_BITS(q, s, S, u, U)                         \
  LW_INTRINSIC2(u, S, vreinterpret##q##_##s, convert, U, 0) \
  LW_INTRINSIC2(s, U, vreinterpret##q##_##u, convert, S, 0)
LW_SAME_BITS(q, s8, i8x16, u8, u8x16)
LW_SAME_BITS(q, s16, i16x8, u16, u16x8)
LW_SAME_BITS(q, s32, i32x4, u32, u32x4)
LW_SAME_BITS(q, s64, i64x2, u64, u64x2)
LW_SAME_BITS(, s32, i32x2, u32, u32x2)

/// `t`, `Half` and `Whole` are of the narrow type, and `w` and `Wide` of the wide one.
#define LW_TWICE_AS_WIDE(t, Half, Whole, w, Wide)                 \
  LW_INTRINSIC2(t, Wide, vmovl, convert, Half, 1)                 \
  LW_INTRINSIC2(t, Wide, vmovl_high, convert_upper, Whole, 1)     \
  LW_INTRINSIC2(t, Wide, vaddl, widening_add, Half, 0.5)          \
  LW_INTRINSIC2(t, Wide, vsubl, widening_subtract, Half, 0.5)     \
  LW_INTRINSIC2(t, Wide, vaddw, add_widened, Half, 0.5)           \
  LW_INTRINSIC2(t, Wide, vmull, widening_multiply, Half, 1)       \
  LW_INTRINSIC2(t, Wide, vmlal, widening_accumulate, Half, 1)     \
  LW_INTRINSIC2(t, Wide, vpaddlq, widening_pair_sums, Whole, 0.5) \
  LW_INTRINSIC2(t, Wide, vpadalq, accumulate_pairs, Whole, 1)     \
  LW_INTRINSIC2(w, Half, vmovn, convert, Wide, 0.5)               \
  LW_INTRINSIC2(w, Half, vqmovn, narrow_saturating, Wide, 1)      \
  LW_INTRINSIC2(w, Half, vshrn_n, narrow_shifting, Wide, 1)
#define LW_FIXED_POINT(t, Half, Whole, w, Wide)                                      \
  LW_TWICE_AS_WIDE(t, Half, Whole, w, Wide)                                          \
  LW_INSTRUCTION(vmull_high_##t, (widening_multiply<Wide, Whole, Half::lanes>), 1)   \
  LW_INSTRUCTION(vmlal_high_##t, (widening_accumulate<Wide, Whole, Half::lanes>), 1) \
  LW_INTRINSIC2(w, Half, vrshrn_n, narrow_rounding, Wide, 1)                         \
  LW_INTRINSIC2(w, Half, vqrshrn_n, narrow_rounding_saturating, Wide, 1)
LW_FIXED_POINT(s8, i8x8, i8x16, s16, i16x8)
LW_FIXED_POINT(u8, u8x8, u8x16, u16, u16x8)
LW_FIXED_POINT(s16, i16x4, i16x8, s32, i32x4)
LW_FIXED_POINT(u16, u16x4, u16x8, u32, u32x4)
LW_TWICE_AS_WIDE(s32, i32x2, i32x4, s64, i64x2)
LW_TWICE_AS_WIDE(u32, u32x2, u32x4, u64, u64x2)
LW_INTRINSIC2(s16, u8x8, vqmovun, narrow_saturating, i16x8, 1)
LW_INTRINSIC2(s32, u16x4, vqmovun, narrow_saturating, i32x4, 1)
LW_INTRINSIC2(s16, u8x8, vqrshrun_n, narrow_rounding_saturating, i16x8, 1)

/// The same changes of width where the wide type, `o` or `Other`, has the other sign.
#define LW_ACROSS_SIGNS(t, Half, w, o, Other)                                       \
  LW_ON2(convert, Other, Half, 1, "vreinterpretq_" #o "_" #w "(vmovl_" #t "({0}))") \
  LW_ON2(convert, Half, Other, 0.5, "vmovn_" #w "(vreinterpretq_" #w "_" #o "({0}))")
LW_ACROSS_SIGNS(s8, i8x8, s16, u16, u16x8)
LW_ACROSS_SIGNS(u8, u8x8, u16, s16, i16x8)
LW_ACROSS_SIGNS(s16, i16x4, s32, u32, u32x4)
LW_ACROSS_SIGNS(u16, u16x4, u32, s32, i32x4)
LW_ACROSS_SIGNS(s32, i32x2, s64, u64, u64x2)
LW_ACROSS_SIGNS(u32, u32x2, u64, s64, i64x2)

#define LW_LOW_BYTE_i8x4(a) "vshrq_n_s32(vshlq_n_s32(" a ", 24), 24)"
#define LW_LOW_BYTE_u8x4(a) "vandq_u32(" a ", vdupq_n_u32(0xFF))"
#define LW_BYTES_BESIDE_32(V, t, Same, o, Other)                   \
  LW_ON2(convert, Same, V, 0, "{0}")                               \
  LW_ON2(convert, Other, V, 0, "vreinterpretq_" #o "_" #t "({0})") \
  LW_ON2(convert, V, Same, 1, LW_LOW_BYTE_##V("{0}"))              \
  LW_ON2(convert, V, Other, 1, LW_LOW_BYTE_##V("vreinterpretq_" #t "_" #o "({0})"))
LW_BYTES_BESIDE_32(i8x4, s32, i32x4, u32, u32x4)
LW_BYTES_BESIDE_32(u8x4, u32, u32x4, s32, i32x4)
LW_ON2(convert, i16x4, i8x4, 0.5, "vmovn_s32({0})")
LW_ON2(convert, u16x4, u8x4, 0.5, "vmovn_u32({0})")
LW_ON2(convert, i16x4, u8x4, 0.5, "vreinterpret_s16_u16(vmovn_u32({0}))")

// Floating point.

#define LW_SAME_WIDTH(f, F, t, V)               \
  LW_INTRINSIC2(t, F, vcvtq_##f, convert, V, 1) \
  LW_INTRINSIC2(f, V, vcvtq_##t, truncate_saturating, F, 1)
LW_SAME_WIDTH(f32, f32x4, s32, i32x4)
LW_SAME_WIDTH(f32, f32x4, u32, u32x4)
LW_SAME_WIDTH(f64, f64x2, s64, i64x2)
LW_SAME_WIDTH(f64, f64x2, u64, u64x2)
LW_INTRINSIC2(s32, f32x2, vcvt_f32, convert, i32x2, 1)
LW_INTRINSIC2(f32, f64x2, vcvt_f64, convert, f32x2, 1)
LW_INTRINSIC2(f32, f64x2, vcvt_high_f64, convert_upper, f32x4, 1)
LW_INTRINSIC2(f64, f32x2, vcvt_f32, convert, f64x2, 1)
LW_ON2(convert, f32x4, i16x4, 2, "vcvtq_f32_s32(vmovl_s16({0}))")
LW_ON2(convert, f32x4, u16x4, 2, "vcvtq_f32_u32(vmovl_u16({0}))")
LW_ON2(convert, f32x4, i8x4, 1, "vcvtq_f32_s32({0})")
LW_ON2(convert, f32x4, u8x4, 1, "vcvtq_f32_u32({0})")
LW_ON2(convert, f64x2, i32x2, 2, "vcvtq_f64_s64(vmovl_s32({0}))")
LW_ON2(convert, f64x2, u32x2, 2, "vcvtq_f64_u64(vmovl_u32({0}))")

// C's conversion to integers, which it leaves undefined out of range. An idle lane converts a zero.

#define LW_CLEARED(t, mask) "vbslq_" #t "(" mask ", {0}, vdupq_n_" #t "(0))"
#define LW_TRUNCATES(V, before, after)                                                           \
  LW_ON2(convert, V, f32x4, 1, before "{0}" after)                                               \
  LW_ON2(convert_first, V, f32x4, 3, before LW_CLEARED(f32, LW_FIRST_OF_4("{1}")) after,         \
         lanes_past_i32x4)                                                                       \
  LW_INSTRUCTION(truncate_where_##V##_boolx4, (truncate_where<V, boolx4, f32x4>), 2,             \
                 before LW_CLEARED(f32, "{1}") after)                                            \
  LW_INSTRUCTION(truncate_first_where_##V##_boolx4, (truncate_first_where<V, boolx4, f32x4>), 3, \
                 before LW_CLEARED(f32, "vandq_u32({1}, " LW_FIRST_OF_4("{2}") ")") after,       \
                 lanes_past_i32x4)
LW_TRUNCATES(i32x4, "vcvtq_s32_f32(", ")")
LW_TRUNCATES(u32x4, "vcvtq_u32_f32(", ")")
LW_TRUNCATES(i16x4, "vmovn_s32(vcvtq_s32_f32(", "))")
LW_TRUNCATES(u16x4, "vmovn_u32(vcvtq_u32_f32(", "))")
LW_TRUNCATES(i8x4, "vcvtq_s32_f32(", ")")
LW_TRUNCATES(u8x4, "vcvtq_u32_f32(", ")")

#define LW_TRUNCATES_DOUBLES(V, before, after)       \
  LW_ON2(convert, V, f64x2, 1.5, before "{0}" after) \
  LW_ON2(convert_first, V, f64x2, 3,                 \
         before LW_CLEARED(f64, "vcltzq_s64(lw_lanes_past_i64x2({1}))") after, lanes_past_i64x2)
LW_TRUNCATES_DOUBLES(i64x2, "vcvtq_s64_f64(", ")")
LW_TRUNCATES_DOUBLES(i32x2, "vmovn_s64(vcvtq_s64_f64(", "))")

LW_ON2(convert, i32x4, boolx4, 1, "vreinterpretq_s32_u32(vshrq_n_u32({0}, 31))")
LW_ON2(convert, u32x4, boolx4, 1, "vshrq_n_u32({0}, 31)")
LW_ON2(convert, i32x2, boolx2, 1, "vreinterpret_s32_u32(vmovn_u64(vshrq_n_u64({0}, 63)))")
LW_ON2(convert, boolx4, i32x4, 0.5, "vtstq_s32({0}, {0})")
LW_ON2(convert, boolx4, u32x4, 0.5, "vtstq_u32({0}, {0})")
LW_ON2(convert, boolx4, i8x4, 0.5, "vtstq_s32({0}, {0})")
LW_ON2(convert, boolx4, u8x4, 0.5, "vtstq_u32({0}, {0})")

LW_INTRINSIC2(f32, i32x4, vcvtnq_s32, round_saturating, f32x4, 1)
LW_INTRINSIC2(f64, i64x2, vcvtnq_s64, round_saturating, f64x2, 1)

#define LW_VIEWS(t, V, w, W, to_w, to_t)             \
  LW_INTRINSIC2(t, W, vreinterpretq_##w, to_w, V, 0) \
  LW_INTRINSIC2(w, V, vreinterpretq_##t, to_t, W, 0)
LW_VIEWS(f32, f32x4, s32, i32x4, same_bits, same_bits)
LW_VIEWS(f32, f32x4, u32, u32x4, same_bits, same_bits)
LW_VIEWS(f64, f64x2, s64, i64x2, same_bits, same_bits)
LW_VIEWS(f64, f64x2, u64, u64x2, same_bits, same_bits)
LW_VIEWS(u8, u8x16, u16, u16x8, merge_lanes, split_lanes)
LW_VIEWS(u8, u8x16, u32, u32x4, merge_lanes, split_lanes)
LW_VIEWS(u16, u16x8, u32, u32x4, merge_lanes, split_lanes)
LW_VIEWS(u32, u32x4, u64, u64x2, merge_lanes, split_lanes)
