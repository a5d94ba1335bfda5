// What several primitives on loops share.
#pragma once

#include <string_view>

#include "rewrites/rewrite.h"

namespace lw::rewrites {

inline const ir::For& loop_of(const ir::Stmt& stmt) { return *ir::as<ir::For>(stmt); }

/// Parses an index over `scope`, in which `_first` and `_last` are the ends of the loop's range.
ir::Expr parse_about(const ir::For& loop, std::string_view text, std::vector<ir::Sym> scope);

/// The same loop over another range.
ir::Stmt with_range(const ir::Stmt& loop, const ir::Expr& lower, const ir::Expr& upper);

/// A copy without the comments, labels and function names, which stay with the original.
ir::Stmt plain_copy(Rewrite& rw, const ir::Stmt& stmt);

/// Requires that the loop `second` directly follows the one at `first`, and that the bounds of both
/// mean the same before, between and inside them.
void require_neighbours(const Rewrite& rw, const ir::Site& first, const ir::Stmt& second);

/// Requires that the bounds of `inner` may be evaluated before `outer`, which stands at `context`
/// and holds only `inner`.
void require_early_bounds(const Rewrite& rw, const checker::Context& context, const ir::For& outer,
                          const ir::Stmt& inner);

/// That `value` is less than `end`, as one comparison for each operand of a minimum.
ir::Expr is_below(const ir::Expr& value, const ir::Expr& end);

}  // namespace lw::rewrites
