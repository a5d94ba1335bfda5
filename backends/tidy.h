#pragma once

#include "ir/stmt.h"

namespace lw::backends {

/// An equal block without what compilers would warn of: locals that nothing reads, comparisons
/// that types decide, and the loops and branches that are then empty. Its indices are simplified.
ir::Block tidy(const ir::Block& block);

}  // namespace lw::backends
