#pragma once

#include "ir/target.h"

namespace lw::frontend {

/// Fails as bad input if the description leaves a lane of its result unset or names a lane that a
/// row does not have. What the shape of its body does not settle is
/// tried on a few arguments, so this may miss a mistake; `hwcheck` tries many more.
void check_lanes(const ir::Instruction& instruction);

}  // namespace lw::frontend
