// Numeric bounds on integer expressions. They err by being too wide.
#pragma once

#include <functional>
#include <optional>

#include "ir/expr.h"

namespace lw::ir {

/// The closed range [low, high]. An end at or beyond `kUnbounded` in size is no bound at all.
struct Interval {
  static constexpr Wide kUnbounded = Wide{1} << 100;
  Wide low = -kUnbounded;
  Wide high = kUnbounded;

  /// Whether `type` holds every value; an index is taken as 64 bits with a sign.
  bool fits(Type type) const;
};

/// Gives the range of a parameter or counter, or nothing to fall back on its type.
using IntervalOf = std::function<std::optional<Interval>(const Sym&)>;

Interval interval(const Expr& expr, const IntervalOf& known = {});

}  // namespace lw::ir
