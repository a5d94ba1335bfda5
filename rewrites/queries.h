#pragma once

#include "rewrites/registry.h"

namespace lw::rewrites {

/// What scripts can ask about a kernel. These change nothing and leave no trace.
const std::vector<Primitive>& queries();

}  // namespace lw::rewrites
