// Half floats as a storage format.
#pragma once

#include "../common/conditions.h"
#include "meanings/widths.h"
#include "moves.h"

#define LW_HALF_MOVES(q, V, Vector, lanes, S)                                            \
  LW_INSTRUCTION(vld1##q##_f16, load<V>, 0.5, "vld1" #q "_f16((const float16_t*)({0}))") \
  LW_INSTRUCTION(vst1##q##_f16, store<V>, 1, "vst1" #q "_f16((float16_t*)({0}), {1})")   \
  LW_INSTRUCTION(vdup##q##_n_f16, broadcast<V>, 0.5, "vdup" #q "_n_f16((float16_t){0})") \
  LW_TAILS(V, Vector, float16_t, lanes, q, f16, S, s16)
LW_HALF_MOVES(q, f16x8, float16x8_t, 8, i16x8)
LW_HALF_MOVES(, f16x4, float16x4_t, 4, i16x4)
LW_ON2(blend, f16x4, boolx4, 1, "vbsl_f16(vmovn_u32({0}), {1}, {2})")

LW_INTRINSIC2(f16, f32x4, vcvt_f32, convert, f16x4, 1)
LW_INTRINSIC2(f16, f32x4, vcvt_high_f32, convert_upper, f16x8, 1)
LW_INTRINSIC2(f32, f16x4, vcvt_f16, convert, f32x4, 1)
LW_INTRINSIC2(f16, f16x8, vcombine, join_halves, f16x4, 0.5)
LW_INSTRUCTION(vget_low_f16, (part_of<f16x4, f16x8, 0>), 0)
LW_INSTRUCTION(vget_high_f16, (part_of<f16x4, f16x8, 4>), 0.5)
