// Lambdas that are kept in a variable and called by its name.
#pragma once

#include "frontend/clang.h"

namespace lw::frontend {

/// The lambda that the variable is initialised with, or null.
const clang::LambdaExpr* lambda_in(const clang::VarDecl* variable);

/// The variable `f` in `f(...)`, if it holds a lambda; else null.
const clang::VarDecl* called_lambda(const clang::Expr* expr);

}  // namespace lw::frontend
