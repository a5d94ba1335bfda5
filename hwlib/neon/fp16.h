// Armv8.2's arithmetic on half floats.
#pragma once

#include "meanings/halves.h"
#include "meanings/shuffles.h"
#include "rows.h"

#undef LW_FEATURES
#define LW_FEATURES "fp16"

#define LW_HALF_ARITHMETIC(q, V)                            \
  LW_INTRINSIC(f16, V, vadd##q, add, 0.5)                   \
  LW_INTRINSIC(f16, V, vsub##q, subtract, 0.5)              \
  LW_INTRINSIC(f16, V, vmul##q, multiply, 0.5)              \
  LW_INTRINSIC(f16, V, vdiv##q, divide, 8)                  \
  LW_INTRINSIC(f16, V, vneg##q, negate, 0.5)                \
  LW_INTRINSIC(f16, V, vsqrt##q, half_square_root, 8)       \
  LW_INTRINSIC(f16, V, vabs##q, half_magnitude, 0.5)        \
  LW_INTRINSIC(f16, V, vfma##q, half_fused_accumulate, 0.5) \
  LW_INTRINSIC(f16, V, vfms##q, half_fused_deduct, 0.5)     \
  LW_INTRINSIC(f16, V, vmin##q, half_least_or_nan, 0.5)     \
  LW_INTRINSIC(f16, V, vmax##q, half_greatest_or_nan, 0.5)
LW_HALF_ARITHMETIC(q, f16x8)
LW_HALF_ARITHMETIC(, f16x4)
LW_INTRINSIC(f16, f16x8, vfmaq_laneq, half_fused_accumulate_lane, 0.5)

LW_INTRINSIC2(f16, f16x8, vcltq, ones_if_less, u16x8, 0.5)
LW_INTRINSIC2(f16, f16x8, vcleq, ones_if_at_most, u16x8, 0.5)
LW_INTRINSIC2(f16, f16x8, vcgtq, ones_if_greater, u16x8, 0.5)
LW_INTRINSIC2(f16, f16x8, vcgeq, ones_if_at_least, u16x8, 0.5)
LW_INTRINSIC2(f16, f16x8, vceqq, ones_if_equal, u16x8, 0.5)
LW_INTRINSIC2(s16, f16x8, vcvtq_f16, convert, i16x8, 1)
LW_INTRINSIC2(u16, f16x8, vcvtq_f16, convert, u16x8, 1)
