#pragma once

#include "checker/solver.h"
#include "ir/kernel.h"

namespace lw::checker {

/// Gives each local vector the dimensions that its length and its subscripts show, and drops the
/// loop that fills it if nothing can read what that stores.
void prepare_local_vectors(ir::Kernel& kernel, Solver& solver);

}  // namespace lw::checker
