// Fission as a part of other primitives.
#pragma once

#include <utility>

#include "rewrites/rewrite.h"

namespace lw::rewrites {

/// Splits the loop around `site` after its statement, and gives the two loops. The first is the
/// old loop, and the second is new.
std::pair<ir::Stmt, ir::Stmt> split_loop_after(Rewrite& rw, ir::Site site);

}  // namespace lw::rewrites
