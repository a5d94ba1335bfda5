// Whether two blocks are the same code.
#pragma once

#include "checker/verdict.h"

namespace lw::checker {

/// Proves that `replacement` does what `original` does, both standing at `context`. They may differ
/// in their counters, in how indices are spelled, in the order of commutative operands, by
/// wrapping where the original cannot overflow and, under `contract`, by fused operations.
Verdict equivalent(const Context& context, const ir::Block& original, const ir::Block& replacement);

/// What `replacement` may stand for besides itself: the unfused or the signed form of its
/// outermost operation. Null if there is none.
ir::Expr plain_form(const ir::Expr& replacement);

bool is_commutative(ir::OpKind kind, ir::Type type);

}  // namespace lw::checker
