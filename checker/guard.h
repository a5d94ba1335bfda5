// Facts that cannot be proved, but can be tested on entry.
#pragma once

#include "checker/context.h"
#include "checker/effort.h"

namespace lw::checker {

/// Conditions on the parameters under which `condition` holds in every iteration of `path`: none
/// if it is proved. Gives nothing if there are no such conditions, or if ordinary sizes would fail
/// them, since the fallback would then always run.
std::optional<std::vector<ir::Expr>> guards_for(const Context& entry, const ir::Path& path,
                                                const ir::Expr& condition,
                                                Effort effort = Effort::Full);

/// Adds each of `guards` that the kernel's facts do not imply yet.
void add_guards(ir::Kernel& kernel, Solver& solver, const std::vector<ir::Expr>& guards,
                const SourceRange& where);

}  // namespace lw::checker
