// The sizes that are worth the emulation's time.
#pragma once

#include <vector>

#include "runner/edges.h"

namespace lw::runner::gpu {

/// Whole tiles, tiles with odd and with aligned remainders, and for each size enough tiles for a
/// pipeline to wrap around, the most telling first. Parameters that steer nothing are as in
/// `start`.
std::vector<Arguments> sizes_around_tiles(const Edges& edges, const Arguments& start);

}  // namespace lw::runner::gpu
