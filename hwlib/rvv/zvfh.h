// Half floats, in whole rows and beside 32-bit values.
#pragma once

#include "../neon/meanings/halves.h"
#include "conversions.h"

#undef LW_FEATURES
#define LW_FEATURES "zvfh"

using f16m1 = lw::row<v, _Float16, LW_LANES_16, "vfloat16m1_t">;
using f16mf2 = lw::row<v_by32, _Float16, LW_LANES_32, "vfloat16mf2_t">;

LW_MOVES(f16m1, 16, 16, _Float16, vfmv_v_f)
LW_MASKED_MOVES(f16mf2, 32, 16, _Float16, vfmv_v_f)

#define LW_HALF_ARITHMETIC(V, w)                             \
  LW_INTRINSIC(V, w, vfadd_vv, add, 2, 1)                    \
  LW_INTRINSIC(V, w, vfsub_vv, subtract, 2, 1)               \
  LW_INTRINSIC(V, w, vfmul_vv, multiply, 2, 1)               \
  LW_INTRINSIC(V, w, vfdiv_vv, divide, 2, 16)                \
  LW_INTRINSIC(V, w, vfneg_v, negate, 1, 1)                  \
  LW_INTRINSIC(V, w, vfsqrt_v, half_square_root, 1, 16)      \
  LW_INTRINSIC(V, w, vfabs_v, half_magnitude, 1, 1)          \
  LW_INTRINSIC(V, w, vfmacc_vv, half_fused_accumulate, 3, 1) \
  LW_INTRINSIC(V, w, vfnmsac_vv, half_fused_deduct, 3, 1)
LW_HALF_ARITHMETIC(f16m1, 16)
LW_HALF_ARITHMETIC(f16mf2, 32)

LW_ON2(convert, f32m1, f16mf2, 1, LW_STEP(vfwcvt_f, 32, "{0}"))
LW_ON2(convert, f16mf2, f32m1, 1, LW_STEP(vfncvt_f, 32, "{0}"))
