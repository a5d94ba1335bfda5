// Armv8.2's dot products of bytes.
#pragma once

#include "meanings/widths.h"
#include "rows.h"

#undef LW_FEATURES
#define LW_FEATURES "dotprod"

#define LW_DOTS(t, V, Whole, Half)                                            \
  LW_INSTRUCTION(vdotq_##t, (add_dot_fours<V, Whole, Whole>), 0.5)            \
  LW_INSTRUCTION(vdotq_lane_##t, (accumulate_dots_lane<V, Whole, Half>), 0.5) \
  LW_INSTRUCTION(vdotq_laneq_##t, (accumulate_dots_lane<V, Whole, Whole>), 0.5)
LW_DOTS(s32, i32x4, i8x16, i8x8)
LW_DOTS(u32, u32x4, u8x16, u8x8)
LW_INTRINSIC2(s32, i32x2, vdot, accumulate_dots, i8x8, 0.5)
LW_INTRINSIC2(u32, u32x2, vdot, accumulate_dots, u8x8, 0.5)
