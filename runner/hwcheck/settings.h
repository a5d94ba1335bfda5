#pragma once

#include "ir/interpret.h"
#include "runner/hwcheck/check.h"

namespace lw::runner::hwcheck {

/// `values` has an entry for each of the check's operands. Changes those of the setters so that
/// they write what the instruction needs, and returns false if it finds no way.
bool solve_settings(const Check& check, ir::Valuation& values);

/// Whether the instruction's preconditions hold.
bool admits(const ir::Instruction& instruction, const ir::Valuation& values);

}  // namespace lw::runner::hwcheck
