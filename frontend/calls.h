// Calls inside expressions.
#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

/// The unqualified name of what is called, without any "__builtin_", if that is the standard
/// library's, the compiler's or Loopwright's own. Otherwise empty, as it is for null.
std::string standard_name(const clang::CallExpr* call);

/// A standard function, a helper, or a call that gives a constant.
ir::Expr read_call(Reading& reading, const clang::CallExpr* call);

/// `operand`'s bits, as the type of `whole`.
ir::Expr read_bit_cast(Reading& reading, const clang::Expr* whole, const clang::Expr* operand);

/// A Bool if the expression is a call of `signbit`, else null. C leaves the number that stands for
/// true open, so that call is read only as a condition.
ir::Expr read_sign_test(Reading& reading, const clang::Expr* expr);

}  // namespace lw::frontend
