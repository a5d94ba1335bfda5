// From flat subscripts to dimensions.
#pragma once

#include "checker/effort.h"
#include "checker/solver.h"
#include "ir/kernel.h"

namespace lw::checker {

/// Gives the pointer parameter `array` the most dimensions that all its subscripts agree on,
/// guarding strides where that is needed. It stays flat if there are none.
void recover_dimensions(ir::Kernel& kernel, Solver& solver, const ir::Sym& array, Effort effort);

/// The same for a local of rank 1, with those strides that divide its length. Gives its new symbol.
ir::Sym recover_local_dimensions(ir::Kernel& kernel, Solver& solver, const ir::Sym& local);

}  // namespace lw::checker
