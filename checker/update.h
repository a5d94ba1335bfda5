// The forms that one step of a reduction can take.
#pragma once

#include <optional>

#include "checker/verdict.h"

namespace lw::checker {

/// An assignment x = x op e, perhaps done in a wider integer type.
struct Update {
  ir::Op operation;
  std::size_t position = 0;  ///< Of x among the operands.

  /// What merges two partial results: `Add` for a subtraction or a fused multiply-add.
  ir::OpKind combiner() const;
};

std::optional<Update> as_update(const ir::Assign& assign);

/// `value` as a min or max, if it is a `?:` that gives exactly that; else `value`.
ir::Expr with_extreme(const ir::Expr& value);

/// For `if (e > x) x = e` and its like, the assignment x = max(x, e). That gives the same value,
/// but writes x even where the original only reads it.
std::optional<ir::Assign> as_extreme_update(const ir::Stmt& branch);

/// The e for which x op e is x, bit for bit.
ir::Expr identity(ir::OpKind combiner, ir::Type type);

/// Proves that the updates of `buffer` in these statements may be regrouped.
Verdict may_regroup(const ir::Kernel& kernel, const ir::Sym& buffer, const ir::Block& updates,
                    const SourceRange& where = {});

/// Proves that an assignment is an update which threads may do in any order.
Verdict may_be_atomic(const ir::Kernel& kernel, const ir::Assign& assign, const SourceRange& where);

/// Whether both belong to such updates, marked atomic and with one operator.
bool may_interleave(const ir::Kernel& kernel, const Access& a, const Access& b);

}  // namespace lw::checker
