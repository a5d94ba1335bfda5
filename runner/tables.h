// Constant tables, which need no inputs.
#pragma once

#include "ir/kernel.h"

namespace lw::runner {

/// The kernel with each constant table outside it as a local that it fills first, in place of a
/// parameter. It means the same, and can be run on its arguments alone.
ir::Kernel with_own_tables(ir::Kernel kernel);

}  // namespace lw::runner
