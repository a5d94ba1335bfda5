// Arithmetic, logic, shifts and saturation.
#pragma once

#include "meanings/arithmetic.h"
#include "rows.h"

// `std::min` and `std::max` keep their first operand against NaN and the other zero, which no
// instruction does.
#define LW_STANDARD_EXTREMES(t, V, q)                                              \
  LW_ON(minimum, V, 1, "vbsl" #q "_" #t "(vclt" #q "_" #t "({1}, {0}), {1}, {0})") \
  LW_ON(maximum, V, 1, "vbsl" #q "_" #t "(vclt" #q "_" #t "({0}, {1}), {1}, {0})")

#define LW_FLOAT_ARITHMETIC(t, V, q)                                        \
  LW_INTRINSIC(t, V, vadd##q, add, 0.5)                                     \
  LW_INTRINSIC(t, V, vsub##q, subtract, 0.5)                                \
  LW_INTRINSIC(t, V, vmul##q, multiply, 0.5)                                \
  LW_INTRINSIC(t, V, vdiv##q, divide, 7)                                    \
  LW_INTRINSIC(t, V, vsqrt##q, square_root, 8)                              \
  LW_INTRINSIC(t, V, vneg##q, negate, 0.5)                                  \
  LW_INTRINSIC(t, V, vabs##q, magnitude, 0.5)                               \
  LW_INTRINSIC(t, V, vfma##q, fused_accumulate, 0.5)                        \
  LW_INTRINSIC(t, V, vfms##q, fused_deduct, 0.5)                            \
  LW_INTRINSIC(t, V, vmin##q, least_or_nan, 0.5)                            \
  LW_INTRINSIC(t, V, vmax##q, greatest_or_nan, 0.5)                         \
  LW_ON(fmsub, V, 1, "vfma" #q "_" #t "(vneg" #q "_" #t "({2}), {0}, {1})") \
  LW_STANDARD_EXTREMES(t, V, q)
LW_FLOATS(LW_FLOAT_ARITHMETIC, q)
LW_FLOAT_ARITHMETIC(f32, f32x2, )

#define LW_ROUNDING(t, V, q, u, sign)              \
  LW_INTRINSIC(t, V, vrndm##q, round_down, 1)      \
  LW_INTRINSIC(t, V, vrndp##q, round_up, 1)        \
  LW_INTRINSIC(t, V, vrnd##q, round_to_zero, 1)    \
  LW_INTRINSIC(t, V, vrnda##q, round_ties_away, 1) \
  LW_INTRINSIC(t, V, vrndx##q, round_ties_even, 1) \
  LW_ON(with_sign_of, V, 0.5, "vbsl" #q "_" #t "(vdup" #q "_n_" #u "(" sign "), {1}, {0})")
LW_ROUNDING(f32, f32x4, q, u32, "1u << 31")
LW_ROUNDING(f32, f32x2, , u32, "1u << 31")
LW_ROUNDING(f64, f64x2, q, u64, "1ull << 63")
LW_FLOATS(LW_INTRINSIC, vrndnq, round_ties_even, 1)
LW_FLOATS(LW_INTRINSIC, vminnmq, least_unless_quiet, 0.5)
LW_FLOATS(LW_INTRINSIC, vmaxnmq, greatest_unless_quiet, 0.5)

#define LW_BY_LANE(t, V, stem, meaning) LW_INTRINSIC2(t, V, stem##_laneq, meaning, V, 0.5)
LW_FLOATS(LW_BY_LANE, vfmaq, fused_accumulate_lane)
LW_FLOATS(LW_BY_LANE, vfmsq, fused_deduct_lane)
LW_FLOATS(LW_BY_LANE, vmulq, multiply_lane)
LW_INTRINSIC2(f32, f32x4, vfmaq_lane, fused_accumulate_lane, f32x2, 0.5)
LW_INTRINSIC2(f32, f32x4, vmulq_lane, multiply_lane, f32x2, 0.5)
LW_FLOATS(LW_INTRINSIC, vfmaq_n, fused_accumulate_scalar, 0.5)
LW_FLOATS(LW_INTRINSIC, vmulq_n, multiply_scalar, 0.5)
LW_FLOATS(LW_INTRINSIC, vabdq, float_distance, 0.5)
LW_INTRINSIC(f32, f32x4, vmlaq, unfused_accumulate, 1)

#define LW_LOGIC(t, V, q)                       \
  LW_INTRINSIC(t, V, vand##q, bitwise_and, 0.5) \
  LW_INTRINSIC(t, V, vorr##q, bitwise_or, 0.5)  \
  LW_INTRINSIC(t, V, veor##q, bitwise_xor, 0.5)
LW_INTEGERS(LW_LOGIC, q)
LW_HALVES_32(LW_LOGIC, )

// g++ takes signed sums, differences and products never to overflow, so they are done unsigned.
// `shape` ends the name of a vector type, as in `int32x4_t`.
#define LW_UNSIGNED(name, shape, parameters, value)                                             \
  "/* Wraps, which g++'s own " name                                                             \
  " need not. */\n"                                                                             \
  "static inline int" #shape "_t lw_" name "(" parameters ") { return (int" #shape "_t)(" value \
  "); }"
#define LW_WRAPS(stem, meaning, op, cycles, e, lanes)                                            \
  LW_INTRINSIC(u##e, u##e##x##lanes, stem, meaning, cycles)                                      \
  LW_INSTRUCTION(stem##_s##e, meaning<i##e##x##lanes>, cycles, "lw_" #stem "_s" #e "({0}, {1})", \
                 LW_UNSIGNED(#stem "_s" #e, e##x##lanes,                                         \
                             "int" #e "x" #lanes "_t a, int" #e "x" #lanes "_t b",               \
                             "(uint" #e "x" #lanes "_t)a " #op " (uint" #e "x" #lanes "_t)b"))
#define LW_SUMS(q, e, lanes)                                                             \
  LW_WRAPS(vadd##q, wrapping_add, +, 0.5, e, lanes)                                      \
  LW_WRAPS(vsub##q, wrapping_subtract, -, 0.5, e, lanes)                                 \
  LW_INSTRUCTION(vneg##q##_s##e, wrapping_negate<i##e##x##lanes>, 0.5,                   \
                 "lw_vneg" #q "_s" #e "({0})",                                           \
                 LW_UNSIGNED("vneg" #q "_s" #e, e##x##lanes, "int" #e "x" #lanes "_t a", \
                             "-(uint" #e "x" #lanes "_t)a"))                             \
  LW_ON(wrapping_negate, u##e##x##lanes, 0.5, "-{0}")                                    \
  LW_INTRINSIC(s##e, i##e##x##lanes, vabs##q, wrapping_magnitude, 0.5)
#define LW_SUMS_AND_PRODUCTS(q, e, lanes) \
  LW_SUMS(q, e, lanes)                    \
  LW_WRAPS(vmul##q, wrapping_multiply, *, 2, e, lanes)
LW_SUMS_AND_PRODUCTS(q, 8, 16)
LW_SUMS_AND_PRODUCTS(q, 16, 8)
LW_SUMS_AND_PRODUCTS(q, 32, 4)
LW_SUMS_AND_PRODUCTS(, 32, 2)
LW_SUMS(q, 64, 2)

// Compilers multiply 64-bit lanes one at a time.
LW_ON(wrapping_multiply, u64x2, 6, "{0} * {1}")
LW_ON(wrapping_multiply, i64x2, 6,
      "vreinterpretq_s64_u64(vreinterpretq_u64_s64({0}) * vreinterpretq_u64_s64({1}))")

LW_INTEGERS_TO_32(LW_INTRINSIC, vmlaq, wrapping_accumulate, 2)
LW_INTRINSIC(s16, i16x8, vmlsq, wrapping_deduct, 2)
LW_INTRINSIC(s32, i32x4, vmlsq, wrapping_deduct, 2)
LW_INTRINSIC(u16, u16x8, vmulq_n, wrapping_multiply_scalar, 2)
LW_INTRINSIC(u32, u32x4, vmulq_n, wrapping_multiply_scalar, 2)

LW_INTEGERS_TO_32(LW_INTRINSIC, vminq, minimum, 0.5)
LW_INTEGERS_TO_32(LW_INTRINSIC, vmaxq, maximum, 0.5)
LW_INTEGER_HALVES(LW_INTRINSIC, vmin, minimum, 0.5)
LW_INTEGER_HALVES(LW_INTRINSIC, vmax, maximum, 0.5)
LW_INTEGERS_64(LW_STANDARD_EXTREMES, q)
LW_ON(minimum, i8x4, 0.5, "vminq_s32({0}, {1})")
LW_ON(maximum, i8x4, 0.5, "vmaxq_s32({0}, {1})")
LW_ON(minimum, u8x4, 0.5, "vminq_u32({0}, {1})")
LW_ON(maximum, u8x4, 0.5, "vmaxq_u32({0}, {1})")
LW_INTEGERS_TO_32(LW_INTRINSIC, vabdq, wrapping_distance, 0.5)

LW_INTEGERS_TO_32(LW_INTRINSIC, vmvnq, bitwise_not, 0.5)
LW_HALVES_32(LW_INTRINSIC, vmvn, bitwise_not, 0.5)
LW_ON(bitwise_not, i64x2, 0.5, "~{0}")
LW_ON(bitwise_not, u64x2, 0.5, "~{0}")
LW_INTRINSIC(u8, u8x16, vbicq, clear_bits, 0.5)
LW_INTRINSIC(u32, u32x4, vbicq, clear_bits, 0.5)
LW_INTRINSIC(u8, u8x16, vcntq, count_ones, 0.5)

LW_INTEGERS(LW_INTRINSIC, vshlq_n, shift_left_fixed, 1)
LW_INTEGERS(LW_INTRINSIC, vshrq_n, shift_right_fixed, 1)
LW_INTEGERS_TO_32(LW_INTRINSIC, vrshrq_n, shift_right_rounding, 1)
LW_INTEGERS_TO_32(LW_INTRINSIC, vsraq_n, accumulate_shifted, 1)

// By distances that are known only at run time. `S` is the signed row, and `s` its suffix.
#define LW_SHIFTED(t, s, sign) "vshlq_" #t "({0}, vdupq_n_" #s "(" sign "(int8_t){1}))"
#define LW_SHIFTS(t, V, s, S)                        \
  LW_INTRINSIC2(t, V, vshlq, shift_either_way, S, 1) \
  LW_ON(shift_left, V, 1.5, LW_SHIFTED(t, s, ""))    \
  LW_ON(shift_right, V, 1.5, LW_SHIFTED(t, s, "-"))
LW_SHIFTS(u8, u8x16, s8, i8x16)
LW_SHIFTS(s16, i16x8, s16, i16x8)
LW_SHIFTS(u16, u16x8, s16, i16x8)
LW_SHIFTS(s32, i32x4, s32, i32x4)
LW_SHIFTS(u32, u32x4, s32, i32x4)
LW_SHIFTS(s64, i64x2, s64, i64x2)
LW_SHIFTS(u64, u64x2, s64, i64x2)

LW_ON(shift_left, i32x2, 1.5, "vshl_s32({0}, vdup_n_s32((int8_t){1}))")
LW_ON(shift_right, i32x2, 1.5, "vshl_s32({0}, vdup_n_s32(-(int8_t){1}))")
LW_ON(shift_left, u32x2, 1.5, "vshl_u32({0}, vdup_n_s32((int8_t){1}))")
LW_ON(shift_right, u32x2, 1.5, "vshl_u32({0}, vdup_n_s32(-(int8_t){1}))")

// Where C might leave a shift undefined in an idle lane, that lane is cleared.
#define LW_CLEARING_IDLE(t, a) "vbslq_" #t "(" LW_FIRST_OF_4("{2}") ", " a ", vdupq_n_" #t "(0))"
#define LW_SHIFTS_OF_32(t, V, direction, sign, distances)                             \
  LW_ON(shift_first_##direction, V, 3, LW_CLEARING_IDLE(t, LW_SHIFTED(t, s32, sign)), \
        lanes_past_i32x4)                                                             \
  LW_ON2(shift_each_##direction, V, i32x4, 1.5, "vshlq_" #t "({0}, " distances ")")   \
  LW_ON2(shift_each_first_##direction, V, i32x4, 3,                                   \
         LW_CLEARING_IDLE(t, "vshlq_" #t "({0}, " distances ")"), lanes_past_i32x4)
LW_INTEGERS_32(LW_SHIFTS_OF_32, left, "", "{1}")
LW_INTEGERS_32(LW_SHIFTS_OF_32, right, "-", "vqnegq_s32({1})")

#define LW_SHIFT_FIRST_64(t, V, direction, sign)                                                   \
  LW_ON(shift_first_##direction, V, 3,                                                             \
        "vbslq_" #t                                                                                \
        "(vcltzq_s64(lw_lanes_past_i64x2({2})), " LW_SHIFTED(t, s64, sign) ", vdupq_n_" #t "(0))", \
        lanes_past_i64x2)
LW_INTEGERS_64(LW_SHIFT_FIRST_64, left, "")
LW_INTEGERS_64(LW_SHIFT_FIRST_64, right, "-")

// Compilers turn a division by a constant into products, and do any other lane by lane.
LW_ON(divide_by, i32x4, 8, "{0} / vdupq_n_s32({1})")
LW_ON(divide_by, u32x4, 8, "{0} / vdupq_n_u32({1})")
LW_ON(divide_by, u16x8, 8, "{0} / vdupq_n_u16({1})")

#define LW_COUNTED(q, e, lanes)                                                                 \
  "vadd" #q "_u" #e "(vdup" #q "_n_u" #e "((uint" #e "_t){0}), vreinterpret" #q "_u" #e "_s" #e \
  "(lw_lanes_past_i" #e "x" #lanes "(0)))"
#define LW_COUNTING(q, e, lanes)                                                           \
  LW_ON(count_from, u##e##x##lanes, 1, LW_COUNTED(q, e, lanes), lanes_past_i##e##x##lanes) \
  LW_ON(count_from, i##e##x##lanes, 1,                                                     \
        "vreinterpret" #q "_s" #e "_u" #e "(" LW_COUNTED(q, e, lanes) ")",                 \
        lanes_past_i##e##x##lanes)
LW_COUNTING(q, 32, 4)
LW_COUNTING(q, 64, 2)
LW_COUNTING(, 32, 2)

#define LW_SATURATING(t, V, sum, difference) \
  LW_INTRINSIC(t, V, vqaddq, sum, 0.5)       \
  LW_INTRINSIC(t, V, vqsubq, difference, 0.5)
LW_NARROW_INTEGERS(LW_SATURATING, saturating_add, saturating_subtract)
LW_INTEGERS_32(LW_SATURATING, add_saturating, subtract_saturating)
LW_INTEGERS_TO_32(LW_INTRINSIC2, vhaddq, add_halving, 0, 0.5)
LW_NARROW_INTEGERS(LW_INTRINSIC, vrhaddq, rounding_average, 0.5)
LW_INTEGERS_32(LW_INTRINSIC2, vrhaddq, add_halving, 1, 0.5)
LW_INTRINSIC2(s16, i16x8, vqdmulhq, multiply_fractions, false, 2)
LW_INTRINSIC2(s32, i32x4, vqdmulhq, multiply_fractions, false, 2)
LW_INTRINSIC2(s16, i16x8, vqrdmulhq, multiply_fractions, true, 2)
LW_INTRINSIC2(s32, i32x4, vqrdmulhq, multiply_fractions, true, 2)
LW_INTRINSIC(s8, i8x16, vqabsq, magnitude_saturating, 0.5)
LW_INTRINSIC(s16, i16x8, vqabsq, magnitude_saturating, 0.5)
LW_INTRINSIC(s32, i32x4, vqabsq, magnitude_saturating, 0.5)

#define LW_LOW_PRODUCTS(t) "vmull_" #t "(vget_low_" #t "({0}), vget_low_" #t "({1}))"
#define LW_HIGH_PRODUCT(meaning, V, t, w, narrow, n)                                       \
  LW_ON(meaning, V, 3,                                                                     \
        #narrow "_high_n_" #w "(" #narrow "_n_" #w "(" LW_LOW_PRODUCTS(t) ", " #n          \
                                                                          "), "            \
                                                                          "vmull_high_" #t \
                                                                          "({0}, {1}), " #n ")")
LW_HIGH_PRODUCT(high_product, i16x8, s16, s32, vshrn, 16)
LW_HIGH_PRODUCT(unsigned_high_product, u16x8, u16, u32, vshrn, 16)
LW_HIGH_PRODUCT(rounding_high_product, i16x8, s16, s32, vrshrn, 15)

#define LW_GROUP_LOAD(V, t)                               \
  LW_INSTRUCTION(load_group_##V, (load_group<V, 4>), 0.5, \
                 "vreinterpretq_" #t "_s32(vdupq_n_s32(lw_load_word({0})))", load_word)
LW_GROUP_LOAD(u8x16, u8)
LW_GROUP_LOAD(i8x16, s8)

// Armv8.0's dot products of bytes.
#ifndef LW_EXTRA_dotprod
#define LW_FOURS(t, h, w)                                                        \
  "vpaddq_" #w "(vpaddlq_" #h "(vmull_" #t "(vget_low_" #t "({1}), vget_low_" #t \
  "({2}))), vpaddlq_" #h "(vmull_high_" #t "({1}, {2})))"
LW_INSTRUCTION(add_dot_fours_u32x4_u8x16, (add_dot_fours<u32x4, u8x16, u8x16>), 3.5,
               "vaddq_u32({0}, " LW_FOURS(u8, u16, u32) ")")
LW_INSTRUCTION(add_dot_fours_i32x4_i8x16, (add_dot_fours<i32x4, i8x16, i8x16>), 3.5,
               "lw_vaddq_s32({0}, " LW_FOURS(s8, s16, s32) ")", vaddq_s32.about.helper)
#endif
