// The one way in to the decision procedures: an affine fast path, then a cache, then Z3.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "ir/expr.h"

namespace lw::checker {

enum class Satisfiable : std::uint8_t { No, Yes, Unknown };

struct Answer {
  Satisfiable satisfiable = Satisfiable::Unknown;
  std::vector<std::int64_t> values;  ///< If satisfiable: one for each wanted expression.
};

/// Decides whether Bool expressions can all hold at once. A `Load` is an unknown function of its
/// subscripts, so callers first replace the loads of memory that changes. Answers depend on the
/// question alone, never on time or load.
class Solver {
 public:
  /// The fast path alone. "No" is certain; "Yes" may rest on impossible values for products,
  /// loads and floating-point comparisons.
  Answer estimate(const std::vector<ir::Expr>& conditions,
                  const std::vector<ir::Expr>& wanted = {});
  /// The full procedure. The values of the `wanted` indices are small where they can be.
  Answer solve(const std::vector<ir::Expr>& conditions, const std::vector<ir::Expr>& wanted = {});

  struct Statistics {
    std::size_t fast_path = 0;
    std::size_t cache_hits = 0;
    std::size_t z3 = 0;
  };
  const Statistics& statistics() const { return statistics_; }

 private:
  std::unordered_map<std::string, Answer> cache_;
  Statistics statistics_;
};

}  // namespace lw::checker
