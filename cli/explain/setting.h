// The sizes and the caches for which pictures are drawn.
#pragma once

#include "cli/explain/nest.h"
#include "runner/bench.h"

namespace lw::cli {

/// A name that no kernel has, or a value that its type lacks, is bad input.
void require_known_sizes(const std::vector<ir::Kernel>& kernels, const runner::GivenSizes& given);

/// Sizes that are not given share the largest power of two at which the arrays of `original` have
/// a few million elements. They are then moved to fit the facts of `scheduled`; if that cannot be
/// done for the declared ones, the input is bad.
Sizes choose_sizes(const ir::Kernel& original, const ir::Kernel& scheduled,
                   const runner::GivenSizes& given);

/// This machine's data caches in bytes, nearest first; empty if the system does not say.
std::vector<std::int64_t> host_caches();

}  // namespace lw::cli
