// Half floats, in whole rows and beside 32-bit values.
#pragma once

#include "../neon/meanings/halves.h"
#include "moves.h"

// The intrinsics have a scalar type of their own, so these go as bytes, which may alias any.
LW_AS_BYTES(LW_MOVES, f16, f16xn, 16, svfloat16_t, float16_t)
LW_MASKED_MOVES(f16, f16_by32, 32, "lw_svld1_f16_by32", "lw_svst1_f16_by32", LW_AS_IS,
                R"(static inline svfloat16_t lw_svld1_f16_by32(svbool_t pg, const void* p) {
  const svbool_t halves = svuzp1_b16(pg, svpfalse_b());
  const svuint8_t ones = svreinterpret_u8_s16(svdup_n_s16_z(halves, -1));
  const svuint8_t bytes = svld1_u8(svcmpne_n_u8(svptrue_b8(), ones, 0), (const uint8_t*)p);
  return svzip1_f16(svreinterpret_f16_u8(bytes), svreinterpret_f16_u8(bytes));
})",
                R"(static inline void lw_svst1_f16_by32(svbool_t pg, void* p, svfloat16_t a) {
  const svbool_t halves = svuzp1_b16(pg, svpfalse_b());
  const svuint8_t ones = svreinterpret_u8_s16(svdup_n_s16_z(halves, -1));
  const svuint8_t bytes = svreinterpret_u8_f16(svuzp1_f16(a, a));
  svst1_u8(svcmpne_n_u8(svptrue_b8(), ones, 0), (uint8_t*)p, bytes);
})")
LW_SPACED_PACKING(f16, f16_by32, 16, float16_t)

#define LW_HALF_ARITHMETIC(V, w, DECLARE)                  \
  DECLARE(f16, V, w, svadd, add, 2, 0.5)                   \
  DECLARE(f16, V, w, svsub, subtract, 2, 0.5)              \
  DECLARE(f16, V, w, svmul, multiply, 2, 0.5)              \
  DECLARE(f16, V, w, svdiv, divide, 2, 8)                  \
  DECLARE(f16, V, w, svneg, negate, 1, 0.5)                \
  DECLARE(f16, V, w, svsqrt, half_square_root, 1, 8)       \
  DECLARE(f16, V, w, svabs, half_magnitude, 1, 0.5)        \
  DECLARE(f16, V, w, svmla, half_fused_accumulate, 3, 0.5) \
  DECLARE(f16, V, w, svmls, half_fused_deduct, 3, 0.5)     \
  DECLARE(f16, V, w, svmin, half_least_or_nan, 2, 0.5)     \
  DECLARE(f16, V, w, svmax, half_greatest_or_nan, 2, 0.5)
LW_HALF_ARITHMETIC(f16xn, 16, LW_INTRINSIC)
LW_HALF_ARITHMETIC(f16_by32, 32, LW_SHARED)

LW_ON2(convert, f32xn, f16_by32, 1, LW_CALL(svcvt_f32, f16, 32, 1))
LW_ON2(convert, f16_by32, f32xn, 1, LW_CALL(svcvt_f16, f32, 32, 1))
