// Code that may run again.
#pragma once

#include "checker/verdict.h"

namespace lw::checker {

/// Proves that running `block` twice in a row does what running it once does: each element that it
/// reads is one that it never writes, or one that it has just written.
Verdict idempotent(const Context& context, const ir::Block& block);

}  // namespace lw::checker
