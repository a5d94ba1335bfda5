#pragma once

#include "checker/verdict.h"

namespace lw::checker {

/// Proves that each read of the local that `scope` starts by declaring follows a write of the same
/// element, in that iteration or an earlier one. A condition on memory is taken as letting the
/// write happen: only the step that moved it knew that the read is under the same condition.
Verdict always_initialised(const Context& context, const ir::Block& scope);

}  // namespace lw::checker
