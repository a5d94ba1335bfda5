// Updates of the form x = x op e, whose order may not matter.
#pragma once

#include <optional>

#include "checker/effects.h"

namespace lw::checker {

/// The operator of the reduction that `access` is the read or the write of x in, if it is one.
/// Subtraction and a fused multiply-add count as `Add`.
std::optional<ir::OpKind> reduction_operator(const Access& access);

/// `value` with its outermost signed +, - or * done unsigned: the same wherever that was defined.
ir::Expr wrapping(const ir::Expr& value);

/// `block` with the reductions of these ids made `wrapping`, so that any order of them is defined.
ir::Block with_wrapping(const ir::Block& block, const std::vector<ir::StmtId>& reductions);

}  // namespace lw::checker
