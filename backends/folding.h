// Compilers compute calls such as `expf(3)` themselves, and may round otherwise than the library.
#pragma once

#include <set>
#include <utility>

#include "ir/stmt.h"

namespace lw::backends {

/// Finds the arguments of inexact functions that only the schedule has made constant.
class Folding {
 public:
  Folding() = default;
  Folding(const ir::Block& original, const ir::Block& scheduled);

  bool is_newly_constant(const ir::Op& call, std::size_t position) const;

 private:
  std::set<ir::Sym> constant_locals_;
  /// Each function and position at which the original passes something that varies.
  std::set<std::pair<ir::OpKind, std::size_t>> varying_;
  /// The constants that the original passes.
  std::vector<ir::Expr> written_;
};

}  // namespace lw::backends
