// Conversions, widening and narrowing. A meaning's first row is its result.
#pragma once

#include "rows.h"

#define LW_AS(to, from, a) "svreinterpret_" #to "_" #from "(" a ")"

#define LW_SAME_BITS(s, S, u, U)               \
  LW_ON2(convert, S, U, 0, LW_AS(s, u, "{0}")) \
  LW_ON2(convert, U, S, 0, LW_AS(u, s, "{0}"))
LW_SAME_BITS(s8, i8xn, u8, u8xn)
LW_SAME_BITS(s16, i16xn, u16, u16xn)
LW_SAME_BITS(s32, i32xn, u32, u32xn)
LW_SAME_BITS(s64, i64xn, u64, u64xn)
LW_SAME_BITS(s32, i32_by64, u32, u32_by64)

/// `V` is extended by `extend` to the type `t` of `Same`. `Other`, of type `o`, has the other sign.
#define LW_EXTENDS(V, w, extend, t, Same, o, Other)                    \
  LW_ON2(convert, Same, V, 0, "{0}")                                   \
  LW_ON2(convert, Other, V, 0, LW_AS(o, t, "{0}"))                     \
  LW_ON2(convert, V, Same, 1, #extend "_" #t "_x(" LW_ALL(w) ", {0})") \
  LW_ON2(convert, V, Other, 1, #extend "_" #t "_x(" LW_ALL(w) ", " LW_AS(t, o, "{0}") ")")
LW_EXTENDS(i8_by16, 16, svextb, s16, i16xn, u16, u16xn)
LW_EXTENDS(u8_by16, 16, svextb, u16, u16xn, s16, i16xn)
LW_EXTENDS(i8_by32, 32, svextb, s32, i32xn, u32, u32xn)
LW_EXTENDS(u8_by32, 32, svextb, u32, u32xn, s32, i32xn)
LW_EXTENDS(i16_by32, 32, svexth, s32, i32xn, u32, u32xn)
LW_EXTENDS(u16_by32, 32, svexth, u32, u32xn, s32, i32xn)
LW_ON2(convert, i16_by32, i8_by32, 0, "{0}")
LW_ON2(convert, u16_by32, u8_by32, 0, "{0}")
LW_ON2(convert, i16_by32, u8_by32, 0, LW_AS(s32, u32, "{0}"))

#define LW_EXTENDED_TO_64(t, w) "svextw_" #w "_x(" LW_ALL(64) ", " LW_AS(w, t, "{0}") ")"
#define LW_BESIDE_64(t, V, w, Same, o, Other)                        \
  LW_ON2(convert, Same, V, 1, LW_EXTENDED_TO_64(t, w))               \
  LW_ON2(convert, Other, V, 1, LW_AS(o, w, LW_EXTENDED_TO_64(t, w))) \
  LW_ON2(convert, V, Same, 0, LW_AS(t, w, "{0}"))                    \
  LW_ON2(convert, V, Other, 0, LW_AS(t, o, "{0}"))
LW_BESIDE_64(s32, i32_by64, s64, i64xn, u64, u64xn)
LW_BESIDE_64(u32, u32_by64, u64, u64xn, s64, i64xn)

// The lower and upper half of a row, widened.
#define LW_UNPACKS(t, Wide, w, n, Narrow)                       \
  LW_INSTRUCTION(svunpklo_##t, (part_of<Wide, Narrow, 0>), 0.5) \
  LW_ON2(convert_upper, Wide, Narrow, 1, "svunpklo_" #t "(svext_" #n "({0}, {0}, " LW_COUNT(w) "))")
LW_UNPACKS(s16, i16xn, 16, s8, i8xn)
LW_UNPACKS(u16, u16xn, 16, u8, u8xn)
LW_UNPACKS(s32, i32xn, 32, s16, i16xn)
LW_UNPACKS(u32, u32xn, 32, u16, u16xn)
LW_UNPACKS(s64, i64xn, 64, s32, i32xn)
LW_UNPACKS(u64, u64xn, 64, u32, u32xn)

// Floating point. C leaves a conversion to an integer undefined out of range.

#define LW_CONVERTED(to, from, w) "svcvt_" #to "_" #from "_x(" LW_ALL(w) ", {0})"
#define LW_CONVERTED_WHERE(to, from, pg) "svcvt_" #to "_" #from "_z(" pg ", {0})"
#define LW_TO_AND_FROM_FLOATS(t, V, w, f, F)                                                  \
  LW_ON2(convert, F, V, 1, LW_CONVERTED(f, t, w))                                             \
  LW_ON2(convert, V, F, 1, LW_CONVERTED(t, f, w))                                             \
  LW_ON2(convert_first, V, F, 2, LW_CONVERTED_WHERE(t, f, LW_FIRST(w, "{1}")))                \
  LW_INSTRUCTION(truncate_where_##V##_##F, (truncate_where<V, bool_by##w, F>), 1,             \
                 LW_CONVERTED_WHERE(t, f, "{1}"))                                             \
  LW_INSTRUCTION(truncate_first_where_##V##_##F, (truncate_first_where<V, bool_by##w, F>), 2, \
                 LW_CONVERTED_WHERE(t, f, "svmov_b_z(" LW_FIRST(w, "{2}") ", {1})"))
LW_INTEGERS_32(LW_TO_AND_FROM_FLOATS, f32, f32xn)
LW_TO_AND_FROM_FLOATS(s32, i16_by32, 32, f32, f32xn)
LW_TO_AND_FROM_FLOATS(u32, u16_by32, 32, f32, f32xn)
LW_TO_AND_FROM_FLOATS(s32, i8_by32, 32, f32, f32xn)
LW_TO_AND_FROM_FLOATS(u32, u8_by32, 32, f32, f32xn)
LW_INTEGERS_64(LW_TO_AND_FROM_FLOATS, f64, f64xn)
LW_INTEGERS_BY_64(LW_TO_AND_FROM_FLOATS, f64, f64xn)
LW_TO_AND_FROM_FLOATS(s32, i32_by64, 64, f32, f32_by64)
LW_TO_AND_FROM_FLOATS(s64, i64xn, 64, f32, f32_by64)
LW_ON2(convert, f64xn, f32_by64, 1, LW_CONVERTED(f64, f32, 64))
LW_ON2(convert, f32_by64, f64xn, 1, LW_CONVERTED(f32, f64, 64))

#define LW_SATURATED_CONVERSION(t, V, w, f, F) \
  LW_INSTRUCTION(svcvt_##t##_##f##_x, (truncate_saturating<V, F>), 1, LW_CONVERTED(t, f, w))
LW_INTEGERS_32(LW_SATURATED_CONVERSION, f32, f32xn)
LW_INTEGERS_64(LW_SATURATED_CONVERSION, f64, f64xn)

#define LW_TRUTH(t, V, w, ...)                                    \
  LW_ON2(convert, V, bool_by##w, 0.5, "svdup_n_" #t "_z({0}, 1)") \
  LW_ON2(convert, bool_by##w, V, 1, "svcmpne_n_" #t "(" LW_ALL(w) ", {0}, 0)")
LW_INTEGERS_32(LW_TRUTH)
LW_INTEGERS_64(LW_TRUTH)
LW_TRUTH(s32, i32_by64, 64)
LW_TRUTH(s32, i8_by32, 32)
LW_TRUTH(u32, u8_by32, 32)

#define LW_FLOAT_BITS(t, V, w, f, F)                            \
  LW_INSTRUCTION(svreinterpret_##t##_##f, (same_bits<V, F>), 0) \
  LW_INSTRUCTION(svreinterpret_##f##_##t, (same_bits<F, V>), 0)
LW_INTEGERS_32(LW_FLOAT_BITS, f32, f32xn)
LW_INTEGERS_64(LW_FLOAT_BITS, f64, f64xn)

#define LW_WITH_SIGN_OF(f, F, u, w)                                          \
  LW_ON(with_sign_of, F, 1.5,                                                \
        LW_AS(f, u,                                                          \
              "svorr_" #u "_x(" LW_ALL(w) ", " LW_AS(                        \
                  u, f, LW_CALL(svabs, f, w, 1)) ", svand_n_" #u             \
                                                 "_x(" LW_ALL(w) ", " LW_AS( \
                                                     u, f, "{1}") ", 1ull << (" #w " - 1)))"))
LW_WITH_SIGN_OF(f32, f32xn, u32, 32)
LW_WITH_SIGN_OF(f64, f64xn, u64, 64)
