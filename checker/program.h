// Properties of a whole scheduled program, proved without trusting the steps that made it.
#pragma once

#include "checker/verdict.h"

namespace lw::checker {

/// Proves that no loop in `block` that runs in parallel has a race.
Verdict race_free(const Context& context, const ir::Block& block);

/// Proves that an instruction's preconditions hold, that its operands are in the memories that it
/// needs, and that passing them by value does not change its meaning.
Verdict callable(const Context& context, const ir::Stmt& call);

/// Proves all of the above throughout, that scratch is accessed in bounds and set before it is
/// read, that nothing but instructions reaches a register, and all that unit.h and queues.h ask.
Verdict well_formed(const Context& entry, const ir::Block& body);

}  // namespace lw::checker
