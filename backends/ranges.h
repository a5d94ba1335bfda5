// The numeric ranges of parameters and counters at one place.
#pragma once

#include <unordered_map>

#include "ir/interval.h"
#include "ir/stmt.h"

namespace lw::backends {

/// A bound of 2^bits on the size of a parameter.
struct Limit {
  ir::Sym parameter;
  int bits = 0;

  /// Tests it in the parameter's own type, so that the test cannot overflow.
  ir::Expr condition() const;
};

class Ranges {
 public:
  /// Learns from the parts of `condition` that compare a parameter with a constant.
  void assume(const ir::Expr& condition);
  void assume(const Limit& limit);
  /// Bounds the loop's counter.
  void enter(const ir::For& loop);

  ir::Interval of(const ir::Expr& expr) const;
  /// Simplified, without the inequalities of indices that the ranges decide.
  ir::Expr settle(const ir::Expr& expr) const;

 private:
  void narrow(const ir::Sym& parameter, const ir::Interval& to);

  std::unordered_map<const ir::Symbol*, ir::Interval> known_;
};

/// Whether all of `range` is at most 2^bits in size.
bool is_within(const ir::Interval& range, int bits);

}  // namespace lw::backends
