// Expressions that run as a part of a type.
#pragma once

#include <vector>

#include "frontend/clang.h"

namespace lw::frontend {

/// The `k` of each `float (*)[k]` that a declaration or a cast spells out. Clang does not list
/// these among the node's children.
std::vector<const clang::Expr*> row_sizes(const clang::Stmt* node);

}  // namespace lw::frontend
