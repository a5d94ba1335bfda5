// Plain loops that might do what some evaluated code does. The checker decides whether they do.
#pragma once

#include "rewrites/rewrite.h"
#include "rewrites/rolling/updates.h"

namespace lw::rewrites::rolling {

/// Replacements for `run`, which `evaluation` has run at `site`; the shortest first. They keep
/// those of its declarations that they or `later` need.
std::vector<ir::Block> proposals(Rewrite& rw, const ir::Site& site, const ir::Block& run,
                                 const ir::Block& later, Evaluation& evaluation, const Live& live);

/// How much there is to read.
std::size_t length(const ir::Block& block);

/// `block` with each of `declarations` that it or `later` needs, as late as it can stand.
ir::Block with_declarations(ir::Block block, const ir::Block& declarations, const ir::Block& later);

/// `acc` for `acc0` or `acc_1`.
std::string stem(const std::string& name);

}  // namespace lw::rewrites::rolling
