// Entering and leaving a unit. The statement printer's part in that is defined in visit.cpp too.
#pragma once

#include "checker/solver.h"
#include "ir/kernel.h"

namespace lw::backends {

/// Tidying may move the ends of a visit, so this proves again that `body`, as it will be printed,
/// uses its unit rightly.
void require_sound_visits(const ir::Kernel& kernel, const ir::Block& body, checker::Solver& solver);

}  // namespace lw::backends
