// Calls of <algorithm> and <numeric>, as loops before the statement that holds them.
#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

/// Reads a call that stores and whose result is not used, and says whether it knows the function.
/// That may be one of the C library's, too.
bool read_storing_call(Reading& reading, const clang::CallExpr* call);

/// The value of `accumulate`, `inner_product`, `*max_element` or `*min_element`; else null.
ir::Expr read_folding_call(Reading& reading, const clang::Expr* expr);

}  // namespace lw::frontend
