#pragma once

#include "frontend/clang.h"

namespace lw::frontend {

/// A use in `function`, outside `loop`, that may see the value which the loop leaves in `variable`,
/// or that takes its address. Null if there is none.
const clang::Expr* use_of_leftover(const clang::FunctionDecl& function, const clang::Stmt* loop,
                                   const clang::VarDecl* variable);

}  // namespace lw::frontend
