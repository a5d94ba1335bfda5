// Which arrays must be tested for overlap, and over what ranges.
#pragma once

#include <utility>
#include <vector>

#include "backends/region.h"
#include "checker/context.h"

namespace lw::backends {

/// Elements of an array, from `first` up to the product of `end`. It covers all that the region
/// accesses, and can be computed on entry for any arguments. In an array with parts, it counts
/// the outermost rows. With no `end`, it is all of a container.
struct Span {
  ir::Sym array;
  ir::Expr first;
  std::vector<ir::Expr> end;
};

struct Overlaps {
  std::vector<Span> spans;
  std::vector<std::pair<std::size_t, std::size_t>> pairs;  ///< Of spans that must be apart.
  /// Those of `pairs` whose arrays may instead be the very same.
  std::vector<std::pair<std::size_t, std::size_t>> in_place;
  std::vector<ir::Expr> divisors;  ///< The spans are right only if these are positive.
};

/// Refuses if an array that needs a span has none. With `rows_are_guarded`, rows need none.
Overlaps find_overlaps(const checker::Context& entry, const Region& region,
                       bool rows_are_guarded = false);

std::optional<Span> find_span(const checker::Context& entry, const Region& region,
                              const ir::Sym& array);

/// Whether both are the elements of vectors, which are apart if those vectors are.
bool have_owners(const ir::Sym& a, const ir::Sym& b);

}  // namespace lw::backends
