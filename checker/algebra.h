// Whether one expression may stand for another.
#pragma once

#include "checker/verdict.h"

namespace lw::checker {

/// Proves that `next` is defined wherever `old` is, reads nothing else, and has the same value, up
/// to what the kernel's opt-ins permit. A failure names the opt-ins that would give a proof.
Verdict same_value(const Context& context, const ir::Expr& old, const ir::Expr& next,
                   const SourceRange& where);

}  // namespace lw::checker
