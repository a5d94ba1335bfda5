#pragma once

#include <string>

#include "rewrites/rewrite.h"

namespace lw::rewrites {

/// `body` with every assignment to the buffers in `names`, which commas part, proved to be an
/// update that threads may share, and marked so.
ir::Block with_atomic_updates(const Rewrite& rw, ir::Block body, const std::string& names);

}  // namespace lw::rewrites
