// The affine fast path: a complete search where it finishes, within a fixed budget of steps.
#pragma once

#include "checker/solver.h"

namespace lw::checker {

struct AffineAnswer {
  Answer answer;
  bool is_exact = false;  ///< Whether a "Yes" can be believed.
};

/// Without `needs_certainty`, no work is spent on making a "Yes" exact.
AffineAnswer solve_affine(const std::vector<ir::Expr>& conditions,
                          const std::vector<ir::Expr>& wanted, bool needs_certainty = true);

}  // namespace lw::checker
