// Values of C's types, as `show` prints them.
#pragma once

#include <string_view>
#include <vector>

#include "ir/expr.h"

namespace lw::rewrites {

/// Parses an expression of the type of `old`, whose elements and variables are those of `old` or
/// `parameters`. Conversions are explicit, as in `u16(x)`, except that a literal takes the type of
/// the operand beside it. A mistake is bad input.
ir::Expr parse_value(std::string_view text, const ir::Expr& old,
                     const std::vector<ir::Sym>& parameters);

}  // namespace lw::rewrites
