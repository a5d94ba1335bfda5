// Finding the loops that would make a set of updates.
#pragma once

#include "rewrites/rolling/updates.h"

namespace lw::rewrites::rolling {

/// Updates that differ only in indices, which rise in equal steps along each loop.
struct Series {
  Update first;
  std::vector<Update> next;  ///< For each loop, outermost first: that of its second iteration.
};

struct Nest {
  std::vector<std::int64_t> extents;  ///< Outermost first.
  std::vector<Series> body;
};

/// In the order in which they should run. With `counts_constants`, integer constants may rise too.
std::vector<Nest> nests_of(Terms& terms, const std::vector<Update>& updates, bool counts_constants);

/// The term that is `samples[0]` where all counters are 0, and `samples[d + 1]` where the d-th
/// is 1. `origins` gets the first sample of each of its parts.
Term generalised(Terms& terms, const std::vector<Term>& samples, const std::vector<Term>& counters,
                 std::unordered_map<Term, Term>& origins);

}  // namespace lw::rewrites::rolling
