// A function, or a region of one, as a kernel.
#pragma once

#include "frontend/outer_variables.h"
#include "frontend/passages.h"
#include "ir/kernel.h"

namespace lw::frontend {

/// Refuses a function of which no part can be read.
void check_function(const FunctionText& text);

// A result has no name yet, and its source lacks what `add_surroundings` gives.

ir::Kernel read_whole(const FunctionText& text);

/// `passages` follow one another in a block, and no jump enters or leaves them.
ir::Kernel read_region(const FunctionText& text, std::span<const Passage> passages,
                       OuterVariables& outside);

}  // namespace lw::frontend
