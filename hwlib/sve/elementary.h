// Approximations of exp, log and tanh. docs/hardware.md states their error bounds.
#pragma once

#include "../neon/meanings/approximations.h"
#include "rows.h"

#define LW_F svfloat32_t
#define LW_I svint32_t
#define LW_SET svdup_n_f32
#define LW_ADD(a, b) svadd_f32_x(pg, a, b)
#define LW_SUB(a, b) svsub_f32_x(pg, a, b)
#define LW_MUL(a, b) svmul_f32_x(pg, a, b)
#define LW_DIV(a, b) svdiv_f32_x(pg, a, b)
#define LW_ABS(a) svabs_f32_x(pg, a)
#define LW_FMA(a, b, c) svmad_f32_x(pg, a, b, c)
#define LW_FMS(a, b, c) svmsb_f32_x(pg, a, b, c)
#define LW_AT_LEAST(a, b) svmax_f32_x(pg, a, b)
#define LW_AT_MOST(a, b) svmin_f32_x(pg, a, b)
#define LW_IF_LESS(a, b, then, otherwise) svsel_f32(svcmplt_f32(pg, a, b), then, otherwise)
#define LW_IF_EQUAL(a, b, then, otherwise) svsel_f32(svcmpeq_f32(pg, a, b), then, otherwise)
#define LW_WITH_SIGN(a, of) \
  LW_FROM_BITS(svorr_s32_x(pg, LW_TO_BITS(a), svand_n_s32_x(pg, LW_TO_BITS(of), INT32_MIN)))
#define LW_SET_INT svdup_n_s32
#define LW_ADD_INT(a, b) svadd_s32_x(pg, a, b)
#define LW_SUB_INT(a, b) svsub_s32_x(pg, a, b)
#define LW_SHL(a, n) svlsl_n_s32_x(pg, a, n)
#define LW_SHR(a, n) svasr_n_s32_x(pg, a, n)
#define LW_TO_BITS svreinterpret_s32_f32
#define LW_FROM_BITS svreinterpret_f32_s32
#define LW_TO_NEAREST(a) svcvt_s32_f32_x(pg, svrintn_f32_x(pg, a))
#define LW_TO_FLOAT(a) svcvt_f32_s32_x(pg, a)

#define LW_APPROXIMATION(name, meaning, cycles, DEFINITION, ulps)             \
  LW_INSTRUCTION(name, meaning<f32xn>, cycles, #name "(" LW_ALL(32) ", {0})", \
                 DEFINITION("svfloat32_t " #name "(svbool_t pg, svfloat32_t x)"), ulps)
LW_APPROXIMATION(lw_svexp_f32, exponential, 11, LW_EXP, 2)
LW_APPROXIMATION(lw_svlog_f32, logarithm, 20, LW_LOG, 2)
LW_APPROXIMATION(lw_svtanh_f32, hyperbolic_tangent, 18, LW_TANH, 3)
