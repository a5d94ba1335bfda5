#pragma once

#include "checker/solver.h"

namespace lw::checker {

/// Asks Z3, in a fresh context and under a limit on work.
Answer solve_with_z3(const std::vector<ir::Expr>& conditions, const std::vector<ir::Expr>& wanted);

}  // namespace lw::checker
