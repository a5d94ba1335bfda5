// Comparing what the two versions did on one input. A difference is thrown as a mismatch.
#pragma once

#include <cstddef>

#include "runner/trials.h"

namespace lw::runner {

/// Counts of result elements.
struct Tally {
  std::size_t exact = 0;     ///< Had to be the original's, and were.
  std::size_t bounded = 0;   ///< Had to lie within their error bound, and did.
  std::size_t unjudged = 0;  ///< Differed, where no finite bound is known.
  double worst_share = 0;    ///< The largest error among the bounded, as a share of its bound.
};

void compare_replies(const KernelPair& kernel, const Trial& trial, const Reply& original,
                     const Reply& scheduled, Tally& tally);

[[noreturn]] void report_crash(const Subject& subject, const KernelPair& kernel, const Trial& trial,
                               const Crash& crash);

}  // namespace lw::runner
