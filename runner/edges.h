// The argument values at which a scheduled kernel changes its behaviour.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "runner/scope.h"

namespace lw::runner {

/// No size beyond this is tried.
inline constexpr double kLargestSize = 1 << 22;

struct Edges {
  /// For each parameter, the constants that appear beside it: tile sizes, mostly. Ascending.
  std::vector<std::vector<double>> constants;
  /// Whether each parameter appears in a bound, a condition or a fact.
  std::vector<bool> steers;
  /// Comparisons of parameters, such as `M * N * K < 4096`.
  std::vector<ir::Expr> thresholds;
};

Edges find_edges(const ir::Kernel& kernel, const std::vector<ir::Expr>& controls);

/// Two neighbouring arguments on either side of the threshold, reached from `start` by setting all
/// the `moving` parameters alike and then adjusting the last of them.
std::optional<std::pair<Arguments, Arguments>> straddle(const ir::Kernel& kernel,
                                                        const ir::Expr& threshold, Arguments start,
                                                        const std::vector<std::size_t>& moving);

}  // namespace lw::runner
