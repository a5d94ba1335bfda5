// Numeric bounds on C's integers, from types, declared ranges and what is stored in locals.
#pragma once

#include <map>

#include "checker/context.h"
#include "ir/interval.h"

namespace lw::checker {

/// Errs by being too wide. Signed arithmetic counts as unbounded, so that a range which leaves its
/// type shows a possible overflow.
class ValueRanges {
 public:
  /// A padded or early read may fetch an element of a shaped array that no declared range speaks
  /// of. Nothing observes it, so only a proof that must hold `for_garbage` too has to allow for it.
  ValueRanges(const Context& context, bool for_garbage)
      : context_(context), for_garbage_(for_garbage) {}

  ir::Interval of(const ir::Expr& value);
  /// The range that an operation's result would have if its type were wide enough.
  ir::Interval unwrapped(const ir::Expr& operation);

 private:
  ir::Interval of_index(const ir::Expr& index) const;
  ir::Interval of_elements(const ir::Sym& buffer);

  const Context& context_;
  bool for_garbage_;
  bool is_elsewhere_ = false;  ///< Looking at another statement, where the context does not hold.
  std::map<ir::Sym, ir::Interval> buffers_;
};

}  // namespace lw::checker
