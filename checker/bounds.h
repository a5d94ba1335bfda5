// Symbolic bounds on an index over the loops around it.
#pragma once

#include "checker/context.h"

namespace lw::checker {

/// Closed bounds. An end that was not found is null.
struct Bounds {
  ir::Expr low;
  ir::Expr high;
};

/// Bounds on `index` over all iterations of the loops on `path`, free of their counters and of
/// memory that those loops write. `outside` is the context where the path starts. They hold
/// whenever some iteration runs, and err by being too wide.
Bounds bounds_over(const Context& outside, const ir::Path& path, const ir::Expr& index);

}  // namespace lw::checker
