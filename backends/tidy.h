#pragma once

#include "ir/stmt.h"

namespace lw::backends {

/// An equal block without what compilers would warn of: locals that nothing reads, comparisons
/// that types decide, and the loops and branches that are then empty. Its indices are simplified,
/// and it has no arrays of sizeless registers.
ir::Block tidy(const ir::Block& block);

}  // namespace lw::backends
