// Calls to the user's own functions, which are expanded as they are read.
#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

/// Whether it names a plain function of the user's whose body is at hand.
bool calls_helper(const Reading& reading, const clang::CallExpr* call);

/// The call's value; null for a `void` helper. What cannot be said in an expression goes to
/// `reading.prefix`.
ir::Expr expand_call(Reading& reading, const clang::CallExpr* call);

/// An expression for each function that `statement` calls and of which a compiler would warn if
/// nothing did.
std::vector<std::string> private_helpers(const Reading& reading, const clang::Stmt* statement);

}  // namespace lw::frontend
