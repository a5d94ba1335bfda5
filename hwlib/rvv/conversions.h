// Conversions, widening and narrowing. A meaning's first row is its result.
#pragma once

#include "conditions.h"

// These use the overloaded intrinsics, whose types follow from their operands.
#define LW_AS(V, a) "__riscv_vreinterpret_" #V "(" a ")"
#define LW_STEP(stem, w, a) "__riscv_" #stem "(" a ", " LW_COUNT(w) ")"
#define LW_NARROWED_1(w, a) a
#define LW_NARROWED_2(w, a) LW_STEP(vncvt_x, w, a)
#define LW_NARROWED_4(w, a) LW_NARROWED_2(w, LW_NARROWED_2(w, a))

#define LW_SAME_BITS(rest)                                    \
  LW_ON2(convert, i##rest, u##rest, 0, LW_AS(i##rest, "{0}")) \
  LW_ON2(convert, u##rest, i##rest, 0, LW_AS(u##rest, "{0}"))
LW_SAME_BITS(8m1)
LW_SAME_BITS(16m1)
LW_SAME_BITS(32m1)
LW_SAME_BITS(64m1)
LW_SAME_BITS(32mf2)

/// `Same` and `Other` are `n` times as wide as `V`, with its sign and with the other.
#define LW_WIDTHS(V, w, extend, n, Same, Other)                                 \
  LW_ON2(convert, Same, V, 1, LW_STEP(extend##_vf##n, w, "{0}"))                \
  LW_ON2(convert, Other, V, 1, LW_AS(Other, LW_STEP(extend##_vf##n, w, "{0}"))) \
  LW_ON2(convert, V, Same, n / 2, LW_NARROWED_##n(w, "{0}"))                    \
  LW_ON2(convert, V, Other, n / 2, LW_NARROWED_##n(w, LW_AS(Same, "{0}")))
#define LW_SIGNED_WIDTHS(narrow, w, n, wide)          \
  LW_WIDTHS(i##narrow, w, vsext, n, i##wide, u##wide) \
  LW_WIDTHS(u##narrow, w, vzext, n, u##wide, i##wide)
LW_SIGNED_WIDTHS(8mf2, 16, 2, 16m1)
LW_SIGNED_WIDTHS(8mf4, 32, 2, 16mf2)
LW_SIGNED_WIDTHS(8mf4, 32, 4, 32m1)
LW_SIGNED_WIDTHS(16mf2, 32, 2, 32m1)
LW_SIGNED_WIDTHS(32mf2, 64, 2, 64m1)

#define LW_WIDENING(stem, meaning, V, w, Half, operands)      \
  LW_INSTRUCTION(__riscv_##stem##_##V, (meaning<V, Half>), 1, \
                 LW_CALL(stem, V, w, LW_OPERANDS_##operands))
#define LW_TWICE_AS_WIDE(V, w, u, Half)                                \
  LW_WIDENING(vwadd##u##_vv, widening_add, V, w, Half, 2)              \
  LW_WIDENING(vwsub##u##_vv, widening_subtract, V, w, Half, 2)         \
  LW_WIDENING(vwadd##u##_wv, add_widened, V, w, Half, 2)               \
  LW_WIDENING(vwmul##u##_vv, widening_multiply, V, w, Half, 2)         \
  LW_WIDENING(vwmacc##u##_vv, widening_accumulate, V, w, Half, 3)      \
  LW_ON2(narrow_saturating, Half, V, 1,                                \
         LW_CALL(vnclip##u##_wx, Half, w, "{0}, 0, __RISCV_VXRM_RDN")) \
  LW_ON2(narrow_rounding_saturating, Half, V, 1,                       \
         LW_CALL(vnclip##u##_wx, Half, w, "{0}, {1}, __RISCV_VXRM_RNU"))
LW_TWICE_AS_WIDE(i16m1, 16, , i8mf2)
LW_TWICE_AS_WIDE(u16m1, 16, u, u8mf2)
LW_TWICE_AS_WIDE(i32m1, 32, , i16mf2)
LW_TWICE_AS_WIDE(u32m1, 32, u, u16mf2)
LW_TWICE_AS_WIDE(i64m1, 64, , i32mf2)
LW_TWICE_AS_WIDE(u64m1, 64, u, u32mf2)

// Floating point. C leaves a conversion to an integer undefined out of range, and an idle lane
// converts a zero. qemu 7.2 aborts on the instructions that truncate, so magnitudes are rounded
// down.

#define LW_FIRST_LANES(F, w, a, count) \
  LW_CALL_ON(vmv_v_v, F##_tu, LW_FLOAT_ZERO(F, w) ", " a, count)
#define LW_CHOSEN_LANES(F, w) LW_CALL(vmerge_vvm, F, w, LW_FLOAT_ZERO(F, w) ", {0}, {1}")
#define LW_TRUNCATION(V, F, w, a) "lw_truncate_" #V "_" #F "(" a ", " LW_COUNT(w) ")"
#define LW_TRUNCATES(V, w, F, helper)                                                        \
  constexpr const char* truncate_##V##_##F = helper;                                         \
  LW_ON2(convert, V, F, 4, LW_TRUNCATION(V, F, w, "{0}"), truncate_##V##_##F)                \
  LW_ON2(convert_first, V, F, 5, LW_TRUNCATION(V, F, w, LW_FIRST_LANES(F, w, "{0}", "{1}")), \
         truncate_##V##_##F)                                                                 \
  LW_INSTRUCTION(truncate_where_##V##_##F, (truncate_where<V, b##w, F>), 5,                  \
                 LW_TRUNCATION(V, F, w, LW_CHOSEN_LANES(F, w)), truncate_##V##_##F)          \
  LW_INSTRUCTION(truncate_first_where_##V##_##F, (truncate_first_where<V, b##w, F>), 6,      \
                 LW_TRUNCATION(V, F, w, LW_FIRST_LANES(F, w, LW_CHOSEN_LANES(F, w), "{2}")), \
                 truncate_##V##_##F)

#define LW_DOWN_SAME(x) "__riscv_vfcvt_xu(" x ", __RISCV_FRM_RDN, vl)"
#define LW_DOWN_TWICE(x) "__riscv_vfwcvt_xu(" x ", __RISCV_FRM_RDN, vl)"
#define LW_DOWN_HALF(x) "__riscv_vfncvt_xu(" x ", __RISCV_FRM_RDN, vl)"
#define LW_DOWN_QUARTER(x) "__riscv_vncvt_x(" LW_DOWN_HALF(x) ", vl)"
/// From the row `f##from` to `i##to` and `u##to`, whose elements' relative width `DOWN` names.
#define LW_TO_INTEGERS(to, w, from, DOWN)                                                  \
  LW_TRUNCATES(u##to, w, f##from,                                                          \
               "static inline vuint" #to "_t lw_truncate_u" #to "_f" #from "(vfloat" #from \
               "_t x, size_t vl) { return " DOWN("x") "; }")                               \
  LW_TRUNCATES(i##to, w, f##from,                                                                 \
               "static inline vint" #to "_t lw_truncate_i" #to "_f" #from "(vfloat" #from         \
               "_t x, size_t vl) { const vint" #to "_t size = "                                   \
               LW_AS(i##to, DOWN("__riscv_vfabs(x, vl)")) ";"                                     \
               "return __riscv_vrsub_mu(__riscv_vmflt(x, 0.0f, vl), size, size, 0, vl); }")
#define LW_TO_AND_FROM_FLOATS(to, w, from, DOWN, to_float)        \
  LW_TO_INTEGERS(to, w, from, DOWN)                               \
  LW_ON2(convert, f##from, i##to, 1, LW_STEP(to_float, w, "{0}")) \
  LW_ON2(convert, f##from, u##to, 1, LW_STEP(to_float, w, "{0}"))
LW_TO_AND_FROM_FLOATS(32m1, 32, 32m1, LW_DOWN_SAME, vfcvt_f)
LW_TO_AND_FROM_FLOATS(64m1, 64, 64m1, LW_DOWN_SAME, vfcvt_f)
LW_TO_AND_FROM_FLOATS(32mf2, 64, 32mf2, LW_DOWN_SAME, vfcvt_f)
LW_TO_AND_FROM_FLOATS(16mf2, 32, 32m1, LW_DOWN_HALF, vfwcvt_f)
LW_TO_AND_FROM_FLOATS(32mf2, 64, 64m1, LW_DOWN_HALF, vfwcvt_f)
LW_TO_AND_FROM_FLOATS(64m1, 64, 32mf2, LW_DOWN_TWICE, vfncvt_f)
LW_TO_INTEGERS(8mf4, 32, 32m1, LW_DOWN_QUARTER)
LW_ON2(convert, f32m1, i8mf4, 2, LW_STEP(vfwcvt_f, 32, LW_STEP(vsext_vf2, 32, "{0}")))
LW_ON2(convert, f32m1, u8mf4, 2, LW_STEP(vfwcvt_f, 32, LW_STEP(vzext_vf2, 32, "{0}")))
LW_ON2(convert, f64m1, f32mf2, 1, LW_STEP(vfwcvt_f, 64, "{0}"))
LW_ON2(convert, f32mf2, f64m1, 1, LW_STEP(vfncvt_f, 64, "{0}"))

#define LW_TRUTH(V, w, ...)                                                        \
  LW_ON2(convert, V, b##w, 1, LW_CALL(vmerge_vxm, V, w, LW_ZERO(V, w) ", 1, {0}")) \
  LW_ON2(convert, b##w, V, 1, LW_NONZERO("{0}", LW_COUNT(w)))
LW_WIDE_INTEGERS(LW_TRUTH)
LW_BOTH_SIGNS(LW_TRUTH, 8mf4, 32)

#define LW_FLOAT_BITS(V, w, u, F)                                        \
  LW_INSTRUCTION(__riscv_vreinterpret_v_##F##_##V, (same_bits<V, F>), 0) \
  LW_INSTRUCTION(__riscv_vreinterpret_v_##V##_##F, (same_bits<F, V>), 0)
LW_BOTH_SIGNS(LW_FLOAT_BITS, 32m1, 32, f32m1)
LW_BOTH_SIGNS(LW_FLOAT_BITS, 64m1, 64, f64m1)

// Nothing rounds a float in place. One below `limit` goes through an integer, and keeps its sign.
#define LW_ROUNDS(meaning, mode, operand, size, w, limit)                                \
  LW_ON(meaning, f##size, 6, "lw_" #meaning "_f" #size "({0}, " LW_COUNT(w) ")",         \
        "static inline vfloat" #size "_t lw_" #meaning "_f" #size "(vfloat" #size        \
        "_t x, size_t vl) {"                                                             \
        "const vfloat" #size                                                             \
        "_t magnitude = __riscv_vfabs(x, vl);"                                           \
        "const vint" #size "_t whole = __riscv_vfcvt_x(" #operand ", __RISCV_FRM_" #mode \
        ", vl);"                                                                         \
        "return __riscv_vmerge(x, __riscv_vfsgnj(__riscv_vfcvt_f(whole, vl), x, vl),"    \
        "__riscv_vmflt(magnitude, " limit ", vl), vl); }")
#define LW_ROUNDING(...)                                \
  LW_ROUNDS(round_down, RDN, x, __VA_ARGS__)            \
  LW_ROUNDS(round_up, RUP, x, __VA_ARGS__)              \
  LW_ROUNDS(round_to_zero, RDN, magnitude, __VA_ARGS__) \
  LW_ROUNDS(round_ties_even, RNE, x, __VA_ARGS__)       \
  LW_ROUNDS(round_ties_away, RMM, x, __VA_ARGS__)
LW_ROUNDING(32m1, 32, "0x1p23f")
LW_ROUNDING(32mf2, 64, "0x1p23f")
LW_ROUNDING(64m1, 64, "0x1p52")
