// Equality for all values, one combination of sizes at a time.
#pragma once

#include "checker/equiv/testing.h"
#include "support/diagnostic.h"

namespace lw::checker::equiv {

struct Coverage {
  /// Proved for every combination of sizes that are at most this; -1 if for none.
  std::int64_t limit = -1;
  bool is_complete = false;  ///< The facts allow no larger size.
  /// If set, sizes below its negation were left out.
  std::optional<std::int64_t> floor;
  std::size_t points = 0;  ///< The combinations on which the first kernel may be defined.
  std::vector<SourceRange> idle_loops;   ///< Whose bodies ran for none of them.
  std::optional<std::string> undefined;  ///< The least sizes that leave nothing to compare.

  /// Why it stopped short, if it did.
  std::optional<Example> example;
  std::optional<Note> obstacle;
  bool is_out_of_work = false;
};

/// Goes through the sizes from small to large, until `limit` or until the ledger's work is spent.
/// Proofs use `allowed`, and an example is one that `excused` cannot explain.
Coverage compare_up_to(const Pair& pair, const std::vector<ir::OptIn>& allowed,
                       const std::vector<ir::OptIn>& excused, std::int64_t limit, Ledger& ledger);

}  // namespace lw::checker::equiv
