// A prefetch touches no element, but in `a[i][j]` of `float** a` it does look up the row `a[i]`.
#pragma once

#include "checker/verdict.h"
#include "ir/site.h"

namespace lw::checker {

/// A condition at `site` under which the element's row exists, since the program uses it.
/// It is true for an array whose addresses are mere offsets.
ir::Expr row_exists(const ir::Site& site, const ir::Load& element);

/// Proves that of every prefetch in a kernel's body.
Verdict prefetched_rows_exist(const Context& entry, const ir::Block& body);

}  // namespace lw::checker
