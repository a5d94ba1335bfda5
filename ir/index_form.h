// From C's integer arithmetic to unbounded indices.
#pragma once

#include <functional>

#include "ir/expr.h"

namespace lw::ir {

/// Says whether the index `exact` is sure to lie in the range of `type`.
using FitsTest = std::function<bool(const Expr& exact, Type type)>;

/// The value of an integer expression as an index. Signed arithmetic converts exactly, since it
/// never overflows in a defined program. What may wrap stays under a `Cast`, unless it `fits`.
Expr as_index(const Expr& value, const FitsTest& fits = {});

/// Turns the comparisons of integers that read no memory into comparisons of indices, and retries
/// `as_index` on each `Cast` to an index.
Expr with_index_arithmetic(const Expr& expr, const FitsTest& fits = {});

}  // namespace lw::ir
