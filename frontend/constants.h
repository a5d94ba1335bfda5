// Values that the compiler works out. Each function gives null where it cannot.
#pragma once

#include "frontend/parse.h"
#include "ir/expr.h"

namespace lw::frontend {

/// Also null if evaluating it has a side effect or is undefined.
ir::Expr constant_value(const Parsed& parsed, const clang::Expr* expr);

/// Of a const scalar that is initialised before the program runs.
ir::Expr constant_value(const Parsed& parsed, const clang::VarDecl* variable);

}  // namespace lw::frontend
