#pragma once

#include "ir/expr.h"

namespace lw::ir {

/// An equal expression with its index arithmetic and logic folded. Arithmetic on values of C's
/// types is left as written. `checker::simplify` also uses what is known at a place.
Expr simplify(const Expr& expr);

}  // namespace lw::ir
