#pragma once

#include "ir/target.h"

namespace lw::ir {

/// Whether it only takes an address, as a prefetch does. Its subscripts are then its only reads.
inline bool is_hint(const Instruction& instruction) {
  return instruction.body.empty() && instruction.parameters.size() == 1 &&
         instruction.parameters[0]->role == Role::Array;
}

}  // namespace lw::ir
