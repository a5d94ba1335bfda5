// Moving arguments until facts hold.
#pragma once

#include <optional>
#include <vector>

#include "runner/random.h"
#include "runner/scope.h"

namespace lw::runner {

/// The conjuncts of the facts.
std::vector<ir::Expr> conditions_of(const std::vector<ir::Fact>& facts);

/// The positions of the scalar parameters that `expr` mentions.
std::vector<std::size_t> parameters_in(const ir::Kernel& kernel, const ir::Expr& expr);

/// Nearby arguments for which all the conditions hold, found by a local search that may miss them.
/// Raises rather than lowers, and leaves the `pinned` positions alone. With `variety` it sometimes
/// passes over the nearest value, so that a stride is not always its row's length.
std::optional<Arguments> satisfy(const ir::Kernel& kernel, const std::vector<ir::Expr>& conditions,
                                 Arguments arguments, const std::vector<std::size_t>& pinned,
                                 Random* variety = nullptr);

}  // namespace lw::runner
