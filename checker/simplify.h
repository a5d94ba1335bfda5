// Simplification that uses what is known at a place.
#pragma once

#include "checker/context.h"

namespace lw::checker {

/// Also settles each min, max, division and comparison that the context decides.
ir::Expr simplify(const Context& context, const ir::Expr& expr);

/// Also drops the branches and loops that cannot run. What stays keeps its id.
ir::Block simplify(const Context& context, const ir::Block& block);

}  // namespace lw::checker
