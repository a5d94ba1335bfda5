// The part of a buffer that some accesses touch.
#pragma once

#include "checker/bounds.h"
#include "checker/effects.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {

/// Bounds on one subscript over all of `uses`, whose paths start at `context`. There must be at
/// least one. Unsupported if the loops set no limit.
checker::Bounds footprint(const Rewrite& rw, const checker::Context& context,
                          const std::vector<checker::Access>& uses, std::size_t dimension);

}  // namespace lw::rewrites
