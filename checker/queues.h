// Whether a program waits for its asynchronous operations. docs/hardware.md gives the rules.
#pragma once

#include "checker/verdict.h"

namespace lw::checker {

/// Proves, for each launch in `body`, that nothing writes what an operation uses, or reads what it
/// writes, until a wait covers it; that each is covered before its buffers die; that no queue holds
/// more groups than it can; and that those which need a fence after other writes have one.
Verdict awaited(const Context& entry, const ir::Block& body);

}  // namespace lw::checker
