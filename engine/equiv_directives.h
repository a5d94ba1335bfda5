// What OpenMP directives add to a comparison that takes all loops in order.
#pragma once

#include <optional>

#include "checker/equiv/pair.h"
#include "checker/solver.h"
#include "support/diagnostic.h"

namespace lw::engine {

/// The opt-ins without which the kernel's directives may change a result.
std::vector<ir::OptIn> opt_ins_of_directives(const ir::Kernel& kernel);

/// Nothing only if the second kernel's loops on threads or lanes are proved to do what they would
/// in order, for every placement. `guarded` is called with each kernel whose guards that rests on.
std::optional<Note> doubt_about_directives(const checker::equiv::Pair& pair,
                                           const std::vector<ir::OptIn>& allowed,
                                           checker::Solver& solver,
                                           const std::function<bool(const ir::Kernel&)>& guarded);

}  // namespace lw::engine
