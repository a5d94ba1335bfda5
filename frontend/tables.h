// The contents of constant arrays.
#pragma once

#include <vector>

#include "frontend/constants.h"

namespace lw::frontend {

/// The elements of a constant C array or `std::array` of numbers at file scope, in the order of
/// their addresses. Empty for any other variable, and for one of more than 65,536.
std::vector<ir::Expr> elements_of(const Parsed& parsed, const clang::VarDecl* variable);

}  // namespace lw::frontend
