#pragma once

#include "runner/hwcheck/check.h"

namespace lw::runner::hwcheck {

/// Instructions whose descriptions copy a whole row from and to a pointer, given the number of
/// lanes for any count. Either may be null.
struct Moves {
  InstructionRef load;
  InstructionRef store;
};

Moves find_moves(const ir::Target& target, const ir::Symbol& row);

}  // namespace lw::runner::hwcheck
