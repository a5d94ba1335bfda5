// Whether a read can be replaced by the value that was stored.
#pragma once

#include "checker/flow.h"

namespace lw::checker {

struct Definition {
  Verdict verdict;
  /// The stored value, in `element` and the counters around the read.
  ir::Expr value;
  std::vector<ir::Sym> element;  ///< Stand for the read's subscripts.
};

/// Proves that `read` always sees one execution of `write`, an assignment's, and that the
/// assignment's value would come out the same at the read.
Definition definition_at(const Flow& flow, const Access& write, const Access& read);

}  // namespace lw::checker
