// From a kernel as the front end read it to one that rewrites can work on.
#pragma once

#include "checker/effort.h"
#include "checker/solver.h"
#include "ir/kernel.h"

namespace lw::checker {

/// Meets the front end's obligations, turns unsigned arithmetic into index arithmetic where it
/// cannot wrap, and recovers dimensions. Each may add guards. `effort` bears on the dimensions
/// alone, so it does not change which kernels are refused for their obligations.
ir::Kernel prepare(ir::Kernel kernel, Solver& solver, Effort effort = Effort::Full);

/// As `prepare`, for a fallback. It recovers no dimensions, and its only guards are limits on sizes
/// that ordinary calls are far from. An obligation that needs any other is refused.
ir::Kernel prepare_as_written(ir::Kernel kernel, Solver& solver);

/// Contradictory declared facts are bad input, since everything would follow from them.
void require_consistent_facts(const ir::Kernel& kernel, Solver& solver);

}  // namespace lw::checker
