// Whether sums of exp(x - top) may be built while `top` is still rising. docs/algebra.md has the
// rule.
#pragma once

#include "checker/verdict.h"

namespace lw::checker {

struct OnlineSoftmax {
  Verdict verdict;
  /// The second loop only adds to these, and each term is proportional to exp(-top).
  std::vector<ir::Sym> sums;
  /// It also leaves such values in these, at a scale that would differ between iterations.
  std::vector<ir::Sym> weights;
};

/// Two loops over the same range stand at `context`. Proves that `first` only raises the scalar
/// `top`; that `second` uses it only in exp(x - top), for an x that the same iteration of `first`
/// has taken in; and that those exponentials reach nothing but `sums` and `weights`.
OnlineSoftmax online_softmax(const Context& context, const ir::Stmt& first, const ir::Stmt& second,
                             const ir::Sym& top);

}  // namespace lw::checker
