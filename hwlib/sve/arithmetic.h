// Arithmetic, logic, shifts, saturation and dot products.
#pragma once

#include "rows.h"

#define LW_FLOAT_ARITHMETIC(t, V, w, DECLARE)                                               \
  DECLARE(t, V, w, svadd, add, 2, 0.5)                                                      \
  DECLARE(t, V, w, svsub, subtract, 2, 0.5)                                                 \
  DECLARE(t, V, w, svmul, multiply, 2, 0.5)                                                 \
  DECLARE(t, V, w, svdiv, divide, 2, 8)                                                     \
  DECLARE(t, V, w, svsqrt, square_root, 1, 8)                                               \
  DECLARE(t, V, w, svneg, negate, 1, 0.5)                                                   \
  DECLARE(t, V, w, svabs, magnitude, 1, 0.5)                                                \
  DECLARE(t, V, w, svabd, float_distance, 2, 0.5)                                           \
  DECLARE(t, V, w, svmla, fused_accumulate, 3, 0.5)                                         \
  DECLARE(t, V, w, svmls, fused_deduct, 3, 0.5)                                             \
  DECLARE(t, V, w, svnmsb, fmsub, 3, 0.5)                                                   \
  DECLARE(t, V, w, svnmad, fnmsub, 3, 0.5)                                                  \
  DECLARE(t, V, w, svmin, least_or_nan, 2, 0.5)                                             \
  DECLARE(t, V, w, svmax, greatest_or_nan, 2, 0.5)                                          \
  DECLARE(t, V, w, svminnm, least_unless_quiet, 2, 0.5)                                     \
  DECLARE(t, V, w, svmaxnm, greatest_unless_quiet, 2, 0.5)                                  \
  DECLARE(t, V, w, svrintm, round_down, 1, 1)                                               \
  DECLARE(t, V, w, svrintp, round_up, 1, 1)                                                 \
  DECLARE(t, V, w, svrintz, round_to_zero, 1, 1)                                            \
  DECLARE(t, V, w, svrintn, round_ties_even, 1, 1)                                          \
  DECLARE(t, V, w, svrinta, round_ties_away, 1, 1)                                          \
  LW_ON(minimum, V, 1.5, "svsel_" #t "(svcmplt_" #t "(" LW_ALL(w) ", {1}, {0}), {1}, {0})") \
  LW_ON(maximum, V, 1.5, "svsel_" #t "(svcmplt_" #t "(" LW_ALL(w) ", {0}, {1}), {1}, {0})")
LW_FLOATS(LW_FLOAT_ARITHMETIC, LW_INTRINSIC)
LW_FLOAT_ARITHMETIC(f32, f32_by64, 64, LW_SHARED)

/// Each 128 bits take their own lane of `b`.
template <class V>
V fused_accumulate_segment_lane(V sum, V a, V b, lw::immediate lane) {
  constexpr lw::index segment = 128 / lane_width<V>;
  lw::assume(0 <= lane && lane < segment);
  LW_EACH_LANE(V, lw::fma(a[l], b[l / segment * segment + lane], sum[l]));
}

#define LW_FLOAT_VARIANTS(t, V, w, ...)                                 \
  LW_INSTRUCTION(svmla_lane_##t, fused_accumulate_segment_lane<V>, 0.5) \
  LW_INTRINSIC(t, V, w, svmla_n, fused_accumulate_scalar, 3, 1)         \
  LW_INSTRUCTION(svadd_##t##_m, (add_chosen<V, bool_by##w>), 0.5)       \
  LW_INSTRUCTION(svmul_##t##_m, (multiply_chosen<V, bool_by##w>), 0.5)  \
  LW_INSTRUCTION(svmla_##t##_m, (accumulate_chosen<V, bool_by##w>), 0.5)
LW_FLOATS(LW_FLOAT_VARIANTS)

#define LW_EXTREMES(t, V, w, DECLARE)      \
  DECLARE(t, V, w, svmin, minimum, 2, 0.5) \
  DECLARE(t, V, w, svmax, maximum, 2, 0.5)
#define LW_INTEGER_ARITHMETIC(t, V, w, DECLARE)                              \
  LW_EXTREMES(t, V, w, DECLARE)                                              \
  DECLARE(t, V, w, svadd, wrapping_add, 2, 0.5)                              \
  DECLARE(t, V, w, svsub, wrapping_subtract, 2, 0.5)                         \
  DECLARE(t, V, w, svmul, wrapping_multiply, 2, 1)                           \
  DECLARE(t, V, w, svmla, wrapping_accumulate, 3, 1)                         \
  DECLARE(t, V, w, svand, bitwise_and, 2, 0.5)                               \
  DECLARE(t, V, w, svorr, bitwise_or, 2, 0.5)                                \
  DECLARE(t, V, w, sveor, bitwise_xor, 2, 0.5)                               \
  DECLARE(t, V, w, svnot, bitwise_not, 1, 0.5)                               \
  LW_ON(wrapping_negate, V, 0.5, "svsubr_n_" #t "_x(" LW_ALL(w) ", {0}, 0)") \
  LW_ON(shift_left, V, 1, "svlsl_n_" #t "_x(" LW_ALL(w) ", {0}, (int){1})")  \
  LW_ON(shift_right, V, 1, LW_RIGHT_##t "_n_" #t "_x(" LW_ALL(w) ", {0}, (int){1})")
#define LW_RIGHT_s8 "svasr"
#define LW_RIGHT_s16 "svasr"
#define LW_RIGHT_s32 "svasr"
#define LW_RIGHT_s64 "svasr"
#define LW_RIGHT_u8 "svlsr"
#define LW_RIGHT_u16 "svlsr"
#define LW_RIGHT_u32 "svlsr"
#define LW_RIGHT_u64 "svlsr"
LW_INTEGERS(LW_INTEGER_ARITHMETIC, LW_INTRINSIC)
LW_INTEGERS_BY_64(LW_INTEGER_ARITHMETIC, LW_SHARED)
LW_EXTENDED(LW_EXTREMES, LW_SHARED)
LW_INTRINSIC(s8, i8xn, 8, svabs, wrapping_magnitude, 1, 0.5)
LW_INTRINSIC(s16, i16xn, 16, svabs, wrapping_magnitude, 1, 0.5)
LW_INTRINSIC(s32, i32xn, 32, svabs, wrapping_magnitude, 1, 0.5)
LW_INTRINSIC(s64, i64xn, 64, svabs, wrapping_magnitude, 1, 0.5)
LW_SHARED(s32, i32_by64, 64, svabs, wrapping_magnitude, 1, 0.5)
LW_INTEGERS_TO_32(LW_INTRINSIC, svabd, wrapping_distance, 2, 0.5)

#define LW_WIDE_ARITHMETIC(t, V, w, ...)                                                   \
  LW_INTRINSIC(t, V, w, svdiv, divide, 2, 12)                                              \
  LW_ON(divide_leading, V, 12, "svdiv_" #t "_z(" LW_FIRST(w, "{2}") ", {0}, {1})")         \
  LW_ON(divide_by, V, 12, "svdiv_n_" #t "_x(" LW_ALL(w) ", {0}, {1})")                     \
  LW_ON(shift_first_left, V, 2, "svlsl_n_" #t "_z(" LW_FIRST(w, "{2}") ", {0}, (int){1})") \
  LW_ON(shift_first_right, V, 2, LW_RIGHT_##t "_n_" #t "_z(" LW_FIRST(w, "{2}") ", {0}, (int){1})")
LW_INTEGERS_32(LW_WIDE_ARITHMETIC)
LW_INTEGERS_64(LW_WIDE_ARITHMETIC)

#define LW_DISTANCES "svreinterpret_u32_s32({1})"
#define LW_SHIFTS_BY_LANE(t, V, w, ...)                                                        \
  LW_ON2(shift_each_left, V, i32xn, 1, "svlsl_" #t "_x(" LW_ALL(w) ", {0}, " LW_DISTANCES ")") \
  LW_ON2(shift_each_right, V, i32xn, 1,                                                        \
         LW_RIGHT_##t "_" #t "_x(" LW_ALL(w) ", {0}, " LW_DISTANCES ")")                       \
  LW_ON2(shift_each_first_left, V, i32xn, 2,                                                   \
         "svlsl_" #t "_z(" LW_FIRST(w, "{2}") ", {0}, " LW_DISTANCES ")")                      \
  LW_ON2(shift_each_first_right, V, i32xn, 2,                                                  \
         LW_RIGHT_##t "_" #t "_z(" LW_FIRST(w, "{2}") ", {0}, " LW_DISTANCES ")")
LW_INTEGERS_32(LW_SHIFTS_BY_LANE)

LW_ON(divide_by, u16xn, 4, "lw_svdiv_u16(" LW_ALL(16) ", {0}, {1})",
      R"(/* Granlund and Montgomery's division by multiplication, for 1 <= d <= 32767. */
static inline svuint16_t lw_svdiv_u16(svbool_t pg, svuint16_t a, int d) {
  if (d == 1) return a;
  const int bits = 32 - __builtin_clz((unsigned)d - 1);
  const unsigned factor = (((1u << bits) - (unsigned)d) << 16) / (unsigned)d + 1;
  const svuint16_t high = svmulh_n_u16_x(pg, a, (uint16_t)factor);
  const svuint16_t half = svlsr_n_u16_x(pg, svsub_u16_x(pg, a, high), 1);
  return svlsr_n_u16_x(pg, svadd_u16_x(pg, high, half), (uint16_t)(bits - 1));
})")

LW_ON(count_from, i32xn, 1, "svindex_s32((int32_t){0}, 1)")
LW_ON(count_from, u32xn, 1, "svindex_u32((uint32_t){0}, 1)")
LW_ON(count_from, i64xn, 1, "svindex_s64({0}, 1)")
LW_ON(count_from, u64xn, 1, "svindex_u64((uint64_t){0}, 1)")
LW_ON(count_from, i32_by64, 1, "svreinterpret_s32_s64(svindex_s64({0}, 1))")

LW_INTRINSIC(s16, i16xn, 16, svmulh, high_product, 2, 1)
LW_INTRINSIC(u16, u16xn, 16, svmulh, unsigned_high_product, 2, 1)

// (a | b) - ((a ^ b) >> 1) is the average, rounded up.
#define LW_AVERAGE(t, V, w)                       \
  LW_ON(rounding_average, V, 2,                   \
        "svsub_" #t "_x(" LW_ALL(w) ", " LW_CALL( \
            svorr, t, w, 2) ", svlsr_n_" #t "_x(" LW_ALL(w) ", " LW_CALL(sveor, t, w, 2) ", 1))")
LW_AVERAGE(u8, u8xn, 8)
LW_AVERAGE(u16, u16xn, 16)

// These take no predicate, and no lane depends on a later one.
#define LW_SATURATING(t, V, w, sum, difference) \
  LW_INSTRUCTION(svqadd_##t, sum<V>, 0.5) LW_INSTRUCTION(svqsub_##t, difference<V>, 0.5)
LW_NARROW_INTEGERS(LW_SATURATING, saturating_add, saturating_subtract)
LW_INTEGERS_32(LW_SATURATING, add_saturating, subtract_saturating)
LW_INSTRUCTION(svdot_s32, (add_dot_fours<i32xn, i8xn, i8xn>), 0.5)
LW_INSTRUCTION(svdot_u32, (add_dot_fours<u32xn, u8xn, u8xn>), 0.5)
LW_INSTRUCTION(svdot_s64, (accumulate_dots<i64xn, i16xn>), 1)
LW_INSTRUCTION(svdot_u64, (accumulate_dots<u64xn, u16xn>), 1)
