// Running the original kernel's IR, to learn what memory it needs and what results are acceptable.
#pragma once

#include <optional>
#include <vector>

#include "runner/bytecode.h"
#include "runner/contents.h"
#include "runner/extents.h"

namespace lw::runner {

/// A result must lie within `bound` of `precise`. With a bound of zero it must be the original's.
struct Tolerance {
  long double precise = 0;
  double bound = 0;
};

struct Reference {
  /// For each parameter, what is touched or what its declared shape covers.
  std::vector<Extent> extents;
  /// For each parameter, one for each element of its extent; empty if all bounds are zero.
  std::vector<std::vector<Tolerance>> tolerances;
  Tolerance result;
  bool did_work = false;  ///< Whether it touched an array or ran a loop.
};

/// Nothing if the kernel is undefined on this input, breaks a declared fact, or needs too much time
/// or memory. With `rounding_may_change` it finds tolerances, and also gives nothing if rounding
/// could decide a condition. The factors of a product of floats may be off by `factor_unit` of
/// their size.
std::optional<Reference> run_reference(const ir::Kernel& kernel, const Bytecode& code,
                                       const Arguments& arguments,
                                       const std::vector<Contents>& contents,
                                       bool rounding_may_change, float factor_unit = 0);

}  // namespace lw::runner
