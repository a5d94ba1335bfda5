// The proof that unbounded index arithmetic can be done in 64 bits.
#pragma once

#include <vector>

#include "backends/ranges.h"
#include "ir/kernel.h"

namespace lw::backends {

/// The limits on the kernel's parameters under which every intermediate result in `block` and in
/// `on_entry` fits: none if `ranges` suffice, else the loosest that do. If none do, it refuses.
std::vector<Limit> find_limits(const ir::Kernel& kernel, const Ranges& ranges,
                               const ir::Block& block, const std::vector<ir::Expr>& on_entry);

}  // namespace lw::backends
