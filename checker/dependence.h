// Whether executions of statements can trade places.
#pragma once

#include <functional>

#include "checker/verdict.h"

namespace lw::checker {

/// Picks the pairs of executions that a question is about.
using Pairing = std::function<ir::Expr(const Instance& a, const Instance& b)>;

/// Proves that no chosen pair, `a` from `first` and `b` from `second`, touches one element with at
/// least one write. Both blocks stand at `context`, and may be the same block.
Verdict no_conflict(const Context& context, const ir::Block& first, const ir::Block& second,
                    const Pairing& chosen, const std::string& consequence);

struct Commutation {
  Verdict verdict;
  /// The reductions whose order changes. The rewrite must pass them to `with_wrapping`.
  std::vector<ir::StmtId> reductions;
};

/// Proves that each chosen pair, of which `a` runs earlier, may run in the other order.
Commutation commute(const Context& context, const ir::Block& first, const ir::Block& second,
                    const Pairing& swapped);

/// Proves that the iterations of `loop`, which stands at `context`, can run at the same time.
Verdict independent(const Context& context, const ir::Stmt& loop);

}  // namespace lw::checker
