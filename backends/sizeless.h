// Registers whose size the compiler does not know, as SVE's and RVV's. C has no arrays of them.
#pragma once

#include "ir/stmt.h"

namespace lw::backends {

/// An equal block in which each array of sizeless registers is a local for each register, and the
/// short loops that subscript one are unrolled. Refuses any other subscript that is not a constant,
/// and a sizeless register that threads would share.
ir::Block separate_sizeless_registers(const ir::Block& block);

}  // namespace lw::backends
