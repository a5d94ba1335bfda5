// Approximations of exp, log and tanh. docs/hardware.md states their error bounds.
#pragma once

#include "../neon/meanings/approximations.h"
#include "rows.h"

#define LW_F vfloat32m1_t
#define LW_I vint32m1_t
#define LW_SET(x) __riscv_vfmv_v_f_f32m1(x, vl)
#define LW_ADD(a, b) __riscv_vfadd(a, b, vl)
#define LW_SUB(a, b) __riscv_vfsub(a, b, vl)
#define LW_MUL(a, b) __riscv_vfmul(a, b, vl)
#define LW_DIV(a, b) __riscv_vfdiv(a, b, vl)
#define LW_ABS(a) __riscv_vfabs(a, vl)
#define LW_FMA(a, b, c) __riscv_vfmadd(a, b, c, vl)
#define LW_FMS(a, b, c) __riscv_vfnmsub(a, b, c, vl)
#define LW_AT_LEAST(a, b) LW_IF_LESS(a, b, b, a)
#define LW_AT_MOST(a, b) LW_IF_LESS(b, a, b, a)
#define LW_IF_LESS(a, b, then, otherwise) \
  __riscv_vmerge(otherwise, then, __riscv_vmflt(a, b, vl), vl)
#define LW_IF_EQUAL(a, b, then, otherwise) \
  __riscv_vmerge(otherwise, then, __riscv_vmfeq(a, b, vl), vl)
#define LW_WITH_SIGN(a, of) __riscv_vfsgnj(a, of, vl)
#define LW_SET_INT(n) __riscv_vmv_v_x_i32m1(n, vl)
#define LW_ADD_INT(a, b) __riscv_vadd(a, b, vl)
#define LW_SUB_INT(a, b) __riscv_vsub(a, b, vl)
#define LW_SHL(a, n) __riscv_vsll(a, n, vl)
#define LW_SHR(a, n) __riscv_vsra(a, n, vl)
#define LW_TO_BITS __riscv_vreinterpret_i32m1
#define LW_FROM_BITS __riscv_vreinterpret_f32m1
#define LW_TO_NEAREST(a) __riscv_vfcvt_x(a, vl)
#define LW_TO_FLOAT(a) __riscv_vfcvt_f(a, vl)

#define LW_APPROXIMATION(name, meaning, cycles, DEFINITION, ulps)               \
  LW_INSTRUCTION(name, meaning<f32m1>, cycles, #name "({0}, " LW_COUNT(32) ")", \
                 DEFINITION("vfloat32m1_t " #name "(vfloat32m1_t x, size_t vl)"), ulps)
LW_APPROXIMATION(lw_vfexp_f32m1, exponential, 24, LW_EXP, 2)
LW_APPROXIMATION(lw_vflog_f32m1, logarithm, 40, LW_LOG, 2)
LW_APPROXIMATION(lw_vftanh_f32m1, hyperbolic_tangent, 36, LW_TANH, 3)
