// Approximations of exp, log, tanh and 1 / sqrt. docs/targets.md states their error bounds.
#pragma once

#include "meanings/approximations.h"
#include "meanings/elements.h"
#include "rows.h"

#define LW_F float32x4_t
#define LW_I int32x4_t
#define LW_SET vdupq_n_f32
#define LW_ADD vaddq_f32
#define LW_SUB vsubq_f32
#define LW_MUL vmulq_f32
#define LW_DIV vdivq_f32
#define LW_ABS vabsq_f32
#define LW_FMA(a, b, c) vfmaq_f32(c, a, b)
#define LW_FMS(a, b, c) vfmsq_f32(c, a, b)
#define LW_AT_LEAST vmaxq_f32
#define LW_AT_MOST vminq_f32
#define LW_IF_LESS(a, b, then, otherwise) vbslq_f32(vcltq_f32(a, b), then, otherwise)
#define LW_IF_EQUAL(a, b, then, otherwise) vbslq_f32(vceqq_f32(a, b), then, otherwise)
#define LW_WITH_SIGN(a, of) vbslq_f32(vdupq_n_u32(0x80000000u), of, a)
#define LW_SET_INT vdupq_n_s32
#define LW_ADD_INT(a, b) (int32x4_t)((uint32x4_t)a + (uint32x4_t)b)
#define LW_SUB_INT(a, b) (int32x4_t)((uint32x4_t)a - (uint32x4_t)b)
#define LW_SHL vshlq_n_s32
#define LW_SHR vshrq_n_s32
#define LW_TO_BITS vreinterpretq_s32_f32
#define LW_FROM_BITS vreinterpretq_f32_s32
#define LW_TO_NEAREST vcvtnq_s32_f32
#define LW_TO_FLOAT vcvtq_f32_s32

LW_INSTRUCTION(lw_expq_f32, exponential<f32x4>, 10, "",
               LW_EXP("float32x4_t lw_expq_f32(float32x4_t x)"), 2)
LW_INSTRUCTION(lw_logq_f32, logarithm<f32x4>, 18, "",
               LW_LOG("float32x4_t lw_logq_f32(float32x4_t x)"), 2)
LW_INSTRUCTION(lw_tanhq_f32, hyperbolic_tangent<f32x4>, 16, "",
               LW_TANH("float32x4_t lw_tanhq_f32(float32x4_t x)"), 3)

// The estimate has 8 bits. Zero and infinity make `e` NaN, and their estimates are exact.
LW_INSTRUCTION(
    lw_rsqrtq_f32, reciprocal_root<f32x4>, 5, "",
    "/* 1 / sqrt to within 2 ulp: y (1 + e / 2 + 3 e^2 / 8 + 5 e^3 / 16), where\n"
    "   e = 1 - x y^2. */\n" LW_TEXT(static inline float32x4_t lw_rsqrtq_f32(float32x4_t x) {
      const float32x4_t y = vrsqrteq_f32(x);
      const float32x4_t e = LW_FMS(LW_MUL(x, y), y, LW_SET(1.0f));
      float32x4_t p = LW_FMA(e, LW_SET(0.3125f), LW_SET(0.375f));
      p = LW_FMA(e, p, LW_SET(0.5f));
      return LW_IF_EQUAL(e, e, LW_FMA(LW_MUL(y, e), p, y), y);
    }),
    2)
