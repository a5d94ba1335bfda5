// Equality of values, by normal forms. docs/algebra.md lists the rules.
#pragma once

#include "checker/context.h"

namespace lw::checker {

/// True only if the two have the same value wherever both are defined, up to what `allowed` permits
/// in going from `old` to `next`.
bool are_equal(const Context& context, const std::vector<ir::OptIn>& allowed, const ir::Expr& old,
               const ir::Expr& next);

}  // namespace lw::checker
