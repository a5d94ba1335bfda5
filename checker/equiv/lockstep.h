// Equality for all sizes, by induction over loops that run side by side.
#pragma once

#include "checker/equiv/pair.h"
#include "checker/equiv/prover.h"

namespace lw::checker::equiv {

/// True only if `second` can stand for `first`: each is that side of the pair, or a rewritten form
/// of it. One iteration of a loop may match several of the other side's, and several loops in a row
/// may match one, but the arrays must be equal wherever a loop starts an iteration or ends.
bool run_in_lockstep(const Pair& pair, const Placement& placement, const ir::Kernel& first,
                     const ir::Kernel& second, const std::vector<ir::OptIn>& allowed,
                     Ledger& ledger);

/// True only if the declared facts imply the condition, which is on the parameters of `kernel`.
bool is_declared(const Pair& pair, const ir::Kernel& kernel, const ir::Expr& condition,
                 Ledger& ledger);

}  // namespace lw::checker::equiv
