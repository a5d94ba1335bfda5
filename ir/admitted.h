// Values worth trying for an instruction's scalar parameters.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/expr.h"

namespace lw::ir {

struct Instruction;

/// Every number in [-`reach`, `reach`], powers of two, and the numbers beside the preconditions'
/// constants: those that the preconditions on this integer parameter alone admit. Ascending.
std::vector<std::int64_t> admitted_values(const Instruction& instruction, const Sym& parameter,
                                          std::int64_t reach);

}  // namespace lw::ir
