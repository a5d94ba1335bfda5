// How often a loop's test holds, given how its variables step.
#pragma once

#include <optional>

#include "frontend/progression.h"
#include "frontend/reading.h"

namespace lw::frontend {

/// A followed variable that a loop changes.
struct Induction {
  Variable variable = nullptr;
  ir::Sym placeholder;  ///< An index that stands for its position when an iteration begins.
  ir::Expr start;       ///< Its position before the loop.
  /// Nothing unless it is the same in every iteration.
  std::optional<Step> step;
};

/// What must hold for a loop to count as unbounded integers would.
struct Requirement {
  ir::Expr condition;
  std::string otherwise;
};

struct TripCount {
  /// The variables that the test reads, by their places in the list, with their first positions as
  /// indices. None of them wraps around before the test fails.
  std::vector<std::pair<std::size_t, ir::Expr>> counters;
  /// The test holds for each value of a counter in [lower, upper), and then fails.
  ir::Expr lower;
  ir::Expr upper;
  bool may_be_negative = true;  ///< Of `upper - lower`.
  /// The one counter is unsigned, and the test fails because it has gone below zero.
  bool ends_by_wrapping = false;
  std::vector<Requirement> requirements;
};

/// `test` is over the placeholders. `is_only_exit` says that nothing else ends the loop. If the
/// test is no bound, gives the noun phrase with which to refuse a loop that has no other.
std::variant<TripCount, std::string> count_trips(const Reading& reading, const ir::Expr& test,
                                                 const std::vector<Induction>& inductions,
                                                 bool is_only_exit);

/// Numbers that an index lies between, given the loops around it.
ir::Interval range_of(const Reading& reading, const ir::Expr& index);

}  // namespace lw::frontend
