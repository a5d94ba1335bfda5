// Arithmetic, logic, shifts and saturation.
#pragma once

#include "rows.h"

/// A NaN of either kind gives way to the other operand.
template <class V>
V least_of_numbers(V a, V b) {
  LW_EACH_LANE(V, a[l] != a[l] ? b[l] : b[l] != b[l] ? a[l] : LW_LEAST(a[l], b[l]));
}

template <class V>
V greatest_of_numbers(V a, V b) {
  LW_EACH_LANE(V, a[l] != a[l] ? b[l] : b[l] != b[l] ? a[l] : LW_GREATEST(a[l], b[l]));
}

/// {1} where `a < b`, and else {0}: what `std::min` and `std::max` do.
#define LW_SECOND_IF_LESS(V, w, a, b) \
  LW_CALL(vmerge_vvm, V, w, "{0}, {1}, __riscv_vmflt(" a ", " b ", " LW_COUNT(w) ")")
#define LW_FLOAT_ARITHMETIC(V, w, ...)                                            \
  LW_INTRINSIC(V, w, vfadd_vv, add, 2, 1)                                         \
  LW_INTRINSIC(V, w, vfsub_vv, subtract, 2, 1)                                    \
  LW_INTRINSIC(V, w, vfmul_vv, multiply, 2, 1)                                    \
  LW_INTRINSIC(V, w, vfdiv_vv, divide, 2, 16)                                     \
  LW_INTRINSIC(V, w, vfsqrt_v, square_root, 1, 16)                                \
  LW_INTRINSIC(V, w, vfneg_v, negate, 1, 1)                                       \
  LW_INTRINSIC(V, w, vfabs_v, magnitude, 1, 1)                                    \
  LW_INTRINSIC(V, w, vfsgnj_vv, with_sign_of, 2, 1)                               \
  LW_INTRINSIC(V, w, vfmacc_vv, fused_accumulate, 3, 1)                           \
  LW_INTRINSIC(V, w, vfnmsac_vv, fused_deduct, 3, 1)                              \
  LW_INTRINSIC(V, w, vfmsub_vv, fmsub, 3, 1)                                      \
  LW_INTRINSIC(V, w, vfnmadd_vv, fnmsub, 3, 1)                                    \
  LW_INTRINSIC(V, w, vfmul_vf, multiply_scalar, 2, 1)                             \
  LW_INTRINSIC(V, w, vfmin_vv, least_of_numbers, 2, 1)                            \
  LW_INTRINSIC(V, w, vfmax_vv, greatest_of_numbers, 2, 1)                         \
  LW_ON(fused_accumulate_scalar, V, 1, LW_CALL(vfmacc_vf, V, w, "{0}, {2}, {1}")) \
  LW_ON(minimum, V, 2, LW_SECOND_IF_LESS(V, w, "{1}", "{0}"))                     \
  LW_ON(maximum, V, 2, LW_SECOND_IF_LESS(V, w, "{0}", "{1}"))
LW_FLOATS(LW_FLOAT_ARITHMETIC)

#define LW_MASKED_ARITHMETIC(V, w, ...)                                                   \
  LW_ON2(add_chosen, V, b##w, 1, LW_CALL(vfadd_vv, V##_mu, w, "{0}, {1}, {1}, {2}"))      \
  LW_ON2(multiply_chosen, V, b##w, 1, LW_CALL(vfmul_vv, V##_mu, w, "{0}, {1}, {1}, {2}")) \
  LW_ON2(accumulate_chosen, V, b##w, 1, LW_CALL(vfmacc_vv, V##_mu, w, "{0}, {1}, {2}, {3}"))
LW_WHOLE_FLOATS(LW_MASKED_ARITHMETIC)

#define LW_EXTREMES(V, w, u, ...)                 \
  LW_INTRINSIC(V, w, vmin##u##_vv, minimum, 2, 1) \
  LW_INTRINSIC(V, w, vmax##u##_vv, maximum, 2, 1)
#define LW_RIGHT_ "vsra"
#define LW_RIGHT_u "vsrl"
#define LW_SHIFTED_RIGHT(V, u, operands, count) \
  "__riscv_" LW_RIGHT_##u "_vx_" #V "(" operands ", " count ")"
#define LW_INTEGER_ARITHMETIC(V, w, u, ...)               \
  LW_EXTREMES(V, w, u)                                    \
  LW_INTRINSIC(V, w, vadd_vv, wrapping_add, 2, 1)         \
  LW_INTRINSIC(V, w, vsub_vv, wrapping_subtract, 2, 1)    \
  LW_INTRINSIC(V, w, vmul_vv, wrapping_multiply, 2, 1)    \
  LW_INTRINSIC(V, w, vmacc_vv, wrapping_accumulate, 3, 1) \
  LW_INTRINSIC(V, w, vand_vv, bitwise_and, 2, 1)          \
  LW_INTRINSIC(V, w, vor_vv, bitwise_or, 2, 1)            \
  LW_INTRINSIC(V, w, vxor_vv, bitwise_xor, 2, 1)          \
  LW_INTRINSIC(V, w, vnot_v, bitwise_not, 1, 1)           \
  LW_ON(wrapping_negate, V, 1, LW_CALL(vrsub_vx, V, w, "{0}, 0"))
#define LW_WIDE_ARITHMETIC(V, w, u, ...)                                                        \
  LW_INTEGER_ARITHMETIC(V, w, u)                                                                \
  LW_INTRINSIC(V, w, vdiv##u##_vv, divide, 2, 16)                                               \
  LW_INTRINSIC(V, w, vdiv##u##_vx, divide_by, 2, 16)                                            \
  LW_ON(divide_leading, V, 16,                                                                  \
        LW_CALL_ON(vdiv##u##_vv, V##_tu, LW_ZERO(V, w) ", {0}, {1}", "{2}"))                    \
  LW_INTRINSIC(V, w, vsll_vx, shift_left, 2, 1)                                                 \
  LW_ON(shift_right, V, 1, LW_SHIFTED_RIGHT(V, u, "{0}, {1}", LW_COUNT(w)))                     \
  LW_ON(shift_first_left, V, 2, LW_CALL_ON(vsll_vx, V##_tu, LW_ZERO(V, w) ", {0}, {1}", "{2}")) \
  LW_ON(shift_first_right, V, 2, LW_SHIFTED_RIGHT(V##_tu, u, LW_ZERO(V, w) ", {0}, {1}", "{2}"))
LW_WIDE_INTEGERS(LW_WIDE_ARITHMETIC)
LW_NARROW_BESIDE_32(LW_EXTREMES)
LW_BOTH_SIGNS(LW_EXTREMES, 8mf2, 16)

#define LW_DISTANCES "__riscv_vreinterpret_u32m1({1})"
#define LW_SHIFTS_BY_LANE(V, direction, stem)                                                  \
  LW_ON2(shift_each_##direction, V, i32m1, 1, LW_CALL(stem##_vv, V, 32, "{0}, " LW_DISTANCES)) \
  LW_ON2(shift_each_first_##direction, V, i32m1, 2,                                            \
         LW_CALL_ON(stem##_vv, V##_tu, LW_ZERO(V, 32) ", {0}, " LW_DISTANCES, "{2}"))
LW_SHIFTS_BY_LANE(i32m1, left, vsll)
LW_SHIFTS_BY_LANE(u32m1, left, vsll)
LW_SHIFTS_BY_LANE(i32m1, right, vsra)
LW_SHIFTS_BY_LANE(u32m1, right, vsrl)

// C shifts narrow elements by up to 31, but the hardware takes the distance modulo their width.
#define LW_NARROW_ARITHMETIC(V, w, u, ...)                                             \
  LW_INTEGER_ARITHMETIC(V, w, u)                                                       \
  LW_ON(shift_left, V, 1,                                                              \
        "(int){1} < " #w " ? " LW_CALL(vsll_vx, V, w, "{0}, {1}") " : " LW_ZERO(V, w)) \
  LW_ON(shift_right, V, 1,                                                             \
        "(int){1} < " #w                                                               \
        " ? " LW_SHIFTED_RIGHT(V, u, "{0}, {1}", LW_COUNT(w)) " : " LW_SHIFTED_RIGHT(  \
            V, u, LW_SHIFTED_RIGHT(V, u, "{0}, " #w " - 1", LW_COUNT(w)) ", 1", LW_COUNT(w)))
LW_BOTH_SIGNS(LW_NARROW_ARITHMETIC, 8m1, 8)
LW_BOTH_SIGNS(LW_NARROW_ARITHMETIC, 16m1, 16)
LW_INTRINSIC(u16m1, 16, vdivu_vx, divide_by, 2, 16)

#define LW_MAGNITUDE(V, w) \
  LW_ON(wrapping_magnitude, V, 2, LW_CALL(vmax_vv, V, w, "{0}, " LW_CALL(vneg_v, V, w, "{0}")))
LW_MAGNITUDE(i8m1, 8)
LW_MAGNITUDE(i16m1, 16)
LW_MAGNITUDE(i32m1, 32)
LW_MAGNITUDE(i32mf2, 64)
LW_MAGNITUDE(i64m1, 64)

#define LW_LANE_NUMBERS(U, w) "__riscv_vid_v_" #U "(" LW_COUNT(w) ")"
#define LW_COUNTED(e, size, w) \
  LW_CALL(vadd_vx, u##e##size, w, LW_LANE_NUMBERS(u##e##size, w) ", (uint" #e "_t){0}")
#define LW_COUNTING(e, size, w)                            \
  LW_ON(count_from, u##e##size, 2, LW_COUNTED(e, size, w)) \
  LW_ON(count_from, i##e##size, 2, "__riscv_vreinterpret_i" #e #size "(" LW_COUNTED(e, size, w) ")")
LW_COUNTING(32, m1, 32)
LW_COUNTING(32, mf2, 64)
LW_COUNTING(64, m1, 64)

#define LW_FIXED_POINT(V, w, u, sum, difference)          \
  LW_INTRINSIC(V, w, vsadd##u##_vv, sum, 2, 1)            \
  LW_INTRINSIC(V, w, vssub##u##_vv, difference, 2, 1)     \
  LW_INSTRUCTION(add_halving_##V, (add_halving<V, 0>), 1, \
                 LW_CALL(vaadd##u##_vv, V, w, "{0}, {1}, __RISCV_VXRM_RDN"))
#define LW_NARROW_FIXED_POINT(V, w, u, ...)                    \
  LW_FIXED_POINT(V, w, u, saturating_add, saturating_subtract) \
  LW_ON(rounding_average, V, 1, LW_CALL(vaadd##u##_vv, V, w, "{0}, {1}, __RISCV_VXRM_RNU"))
LW_BOTH_SIGNS(LW_NARROW_FIXED_POINT, 8m1, 8)
LW_BOTH_SIGNS(LW_NARROW_FIXED_POINT, 16m1, 16)
LW_BOTH_SIGNS(LW_FIXED_POINT, 32m1, 32, add_saturating, subtract_saturating)
LW_INSTRUCTION(multiply_fractions_i16m1, (multiply_fractions<i16m1, true>), 1,
               LW_CALL(vsmul_vv, i16m1, 16, "{0}, {1}, __RISCV_VXRM_RNU"))
LW_INSTRUCTION(multiply_fractions_i32m1, (multiply_fractions<i32m1, true>), 1,
               LW_CALL(vsmul_vv, i32m1, 32, "{0}, {1}, __RISCV_VXRM_RNU"))
LW_INTRINSIC(i16m1, 16, vmulh_vv, high_product, 2, 1)
LW_INTRINSIC(u16m1, 16, vmulhu_vv, unsigned_high_product, 2, 1)
