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
/// anything that can trap. `outside` is the context where the path starts. They hold
/// whenever some iteration runs, and err by being too wide.
Bounds bounds_over(const Context& outside, const ir::Path& path, const ir::Expr& index);

/// The least constant in [0, limit] that `index` surely never exceeds.
std::optional<std::int64_t> largest_value(const Context& context, const ir::Expr& index,
                                          std::int64_t limit);

}  // namespace lw::checker
