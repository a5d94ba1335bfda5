// The element that an access will touch some iterations later.
#pragma once

#include "checker/effects.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {

struct Lookahead {
  std::vector<ir::Expr> index;
  ir::Expr condition = ir::boolean(true);  ///< Under which `index` reads only what may be read.
};

/// `use` is an access of the statement at `site`, which must stand directly in a loop.
Lookahead look_ahead(const Rewrite& rw, const ir::Site& site, const checker::Access& use,
                     std::int64_t distance);

}  // namespace lw::rewrites
