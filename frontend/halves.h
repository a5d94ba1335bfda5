// Compilers differ on whether they round each operation on half floats, or only what is stored.
#pragma once

#include "frontend/parse.h"

namespace lw::frontend {

/// Refuses an operand that a compiler may hold in more precision than its type has. What is left is
/// single operations that are rounded straight back, on which all compilers agree.
void refuse_excess_precision(const Parsed& parsed, const clang::Expr* operand);

}  // namespace lw::frontend
