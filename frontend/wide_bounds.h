#pragma once

#include "ir/stmt.h"

namespace lw::frontend {

/// The same loop, with its loaded 64-bit bounds clamped so that index arithmetic on them fits,
/// which no guard could test. That changes nothing if each iteration accesses an array at the
/// counter, since no array is so long; any other loop is given back as it is.
ir::For with_clamped_bounds(ir::For loop);

}  // namespace lw::frontend
