#pragma once

#include "ir/site.h"

namespace lw::ir {

/// Checks the structure of `block` as if it stood at `site`: scopes, types, ranks and invariant
/// bounds. A violation is an internal error, since only a faulty rewrite can cause one.
void verify(const Block& block, const std::vector<Sym>& parameters, const Site& site = {});

/// The locals that are in scope just before the site's statement, outermost first.
std::vector<Sym> locals_in_scope(const Site& site);

}  // namespace lw::ir
