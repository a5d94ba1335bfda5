#pragma once

#include <string>

#include "ir/target.h"

namespace lw::rewrites {

/// In words, the outermost place where `loop` departs from the instruction's body.
std::string first_difference(const ir::Stmt& loop, const ir::Instruction& instruction);

}  // namespace lw::rewrites
