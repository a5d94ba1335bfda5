// Bounds on what an integer local holds, sums included.
#pragma once

#include "checker/context.h"
#include "ir/interval.h"

namespace lw::checker {

/// Holds every value that `scope`, which stands at `context` and starts with the declaration of
/// `local`, stores in it. Errs by being too wide.
ir::Interval stored_range(const Context& context, const ir::Block& scope, const ir::Sym& local);

}  // namespace lw::checker
