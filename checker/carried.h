// What one iteration of a loop hands to another, as far as the affine fast path can tell.
#pragma once

#include <optional>
#include <vector>

#include "checker/context.h"

namespace lw::checker {

/// The one operator by which `loop` updates `buffer`, if it does nothing else with it.
/// `if (e > x) x = e` counts as a maximum.
std::optional<ir::OpKind> reduction_over(const ir::Stmt& loop, const ir::Sym& buffer);

/// The buffers of which two iterations may touch one element, at least one of them writing it.
struct Carried {
  std::vector<ir::Sym> temporaries;  ///< Scalars that each iteration sets before it reads them.
  std::vector<ir::Sym> reductions;
  std::vector<ir::Sym> dependences;  ///< All others. A fuller proof may yet rule one out.
};

/// `loop` stands at `context`. Never calls Z3.
Carried carried_by(const Context& context, const ir::Stmt& loop);

}  // namespace lw::checker
