// Reductions of a row to a scalar, which combine its upper half with its lower until one lane is
// left.
#pragma once

#include "each_lane.h"
#include "meanings.h"

// The lanes `first`, `first + step` and so on.
#define LW_TREE_2(op, first, step) op(a[first], a[first + step])
#define LW_TREE_4(op, first, step) \
  op(LW_TREE_2(op, first, 2 * step), LW_TREE_2(op, first + step, 2 * step))
#define LW_TREE_8(op, first, step) \
  op(LW_TREE_4(op, first, 2 * step), LW_TREE_4(op, first + step, 2 * step))
#define LW_TREE_16(op, first, step) \
  op(LW_TREE_8(op, first, 2 * step), LW_TREE_8(op, first + step, 2 * step))

#define LW_ACROSS_LANES(meaning, op, count) \
  template <class V>                        \
    requires(V::lanes == count)             \
  element_of<V> meaning(V a) {              \
    return LW_TREE_##count(op, 0, 1);       \
  }
#define LW_ACROSS(meaning, op)    \
  LW_ACROSS_LANES(meaning, op, 2) \
  LW_ACROSS_LANES(meaning, op, 4) LW_ACROSS_LANES(meaning, op, 8) LW_ACROSS_LANES(meaning, op, 16)

#define LW_PLUS(x, y) (x + y)
#define LW_WRAPPING_PLUS(x, y) (bits<V>(x) + bits<V>(y))
LW_ACROSS(sum_of, LW_PLUS)
LW_ACROSS(wrapping_sum_of, LW_WRAPPING_PLUS)
LW_ACROSS(least_of, lw::min)
LW_ACROSS(greatest_of, lw::max)
