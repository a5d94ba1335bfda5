#pragma once

#include "ir/kernel.h"

namespace lw::checker {

/// `value` in one spelling out of several that are equal, or that the opt-ins take as equal.
/// The result is for comparing, and may be undefined where `value` is not.
ir::Expr plain_value(const ir::Expr& value, const std::vector<ir::OptIn>& allowed);

}  // namespace lw::checker
