// Integers that move in equal steps. A value has one of C's integer types, or is an index.
#pragma once

#include <optional>

#include "ir/expr.h"

namespace lw::frontend {

struct Step {
  ir::Expr size;  ///< An index.
  /// False if leaving the value's type is undefined, so that it never happens.
  bool may_wrap = false;
};

/// The same value with its sums collected, so that `k + 1 + 1` does not grow.
ir::Expr collected(const ir::Expr& value);

/// What must be added to `before` to give `after`. Nothing if their constants are too large.
std::optional<Step> step_between(const ir::Expr& before, const ir::Expr& after);

/// `start` after `count` steps, which is an index.
ir::Expr advanced(const ir::Expr& start, const Step& step, const ir::Expr& count);

/// A pointer's position as the value of its 64-bit local.
ir::Expr as_offset(const ir::Expr& position);

/// The value converted to `type`, which it need not fit.
ir::Expr reduced(ir::Type type, const ir::Expr& value);

/// The value as a simplified index.
ir::Expr index_of(const ir::Expr& value);

}  // namespace lw::frontend
