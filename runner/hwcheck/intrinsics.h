#pragma once

#include <set>
#include <string>

#include "ir/target.h"

namespace lw::runner::hwcheck {

/// Adds the functions and macros that the instruction's form and helper call and do not define.
void add_intrinsics(const ir::Instruction& instruction, std::set<std::string>& names);

}  // namespace lw::runner::hwcheck
