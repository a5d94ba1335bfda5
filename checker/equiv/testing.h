// Looking for an input on which the two differ, by running their IR.
#pragma once

#include "checker/equiv/mismatch.h"

namespace lw::checker::equiv {

/// A call on which the first kernel is defined and the second does something else.
struct Example {
  /// From the lowest to the highest element that the first kernel touches or a shape declares.
  struct Array {
    std::int64_t start = 0;
    std::vector<Wide> elements;
    Wide usual = 0;           ///< What the elements hold that do not matter.
    bool is_written = false;  ///< By the first kernel.
  };

  Placement placement;
  std::vector<Wide> scalars;  ///< For each parameter; a float is given by its bits.
  std::vector<Array> arrays;  ///< For each parameter that is the first to point to its array.

  Mismatch::Kind kind = Mismatch::Kind::Result;
  std::size_t array = 0;
  std::int64_t address = 0;
  std::string fault;
  SourceRange where;
};

struct Tested {
  std::optional<Example> example;
  std::size_t inputs = 0;  ///< On which both ran to their ends, and agreed.
};

/// Under opt-ins, an input counts only if they cannot explain the difference.
Tested test(const Pair& pair, const std::vector<ir::OptIn>& allowed);

/// A few calls of middling sizes on which the first is defined, for what only a real run can show.
std::vector<Example> ordinary_calls(const Pair& pair);

/// Tries the values on which a proof about `entry` failed.
std::optional<Example> follow_up(const Entry& entry, const std::vector<Assignment>& suspects,
                                 const std::vector<ir::OptIn>& allowed);

}  // namespace lw::checker::equiv
