// Choosing the scalar arguments that `verify` tries.
#pragma once

#include <vector>

#include "runner/outline.h"
#include "runner/subject.h"

namespace lw::runner {

struct Sizes {
  Arguments arguments;
  double work = 0;       ///< An estimate of the statements that one call executes.
  Outline::Marks marks;  ///< Of the scheduled body; none if a guard fails.
};

struct SizePlan {
  std::vector<Sizes> sizes;  ///< Least work first, so that the first failure is a small one.
  std::vector<bool> steers;  ///< False for a parameter whose value may be replaced at will.
};

/// Zero, negative and small sizes, those around each tile edge and threshold, and whatever else
/// enters the branches of `scheduled`, the outline of `kernel.after`. All satisfy the declared
/// facts, and most the guarded ones. Their total work is limited to a few seconds.
SizePlan plan_sizes(const KernelPair& kernel, const Outline& scheduled);

}  // namespace lw::runner
