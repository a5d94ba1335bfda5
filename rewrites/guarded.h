#pragma once

#include "rewrites/rewrite.h"

namespace lw::rewrites {

/// Makes the printed region reach the last use of `buffers`. A proof about statements that the edit
/// leaves alone needs this: it takes arrays as apart, which only the region's guard tests.
void guard_all_uses(Rewrite& rw, const std::vector<ir::Sym>& buffers);

}  // namespace lw::rewrites
