// Index expressions and conditions, as scripts write them.
#pragma once

#include <string_view>
#include <vector>

#include "ir/expr.h"

namespace lw::rewrites {

/// Parses a list, with commas, of C expressions over unbounded integers: + - * / %, comparisons,
/// && || !, ?:, min and max. A later symbol of `scope` hides an earlier one of its name. Each
/// must have the type `wanted`, `Index` or `Bool`. A mistake is bad input.
std::vector<ir::Expr> parse_list(std::string_view text, const std::vector<ir::Sym>& scope,
                                 ir::Type wanted);

ir::Expr parse(std::string_view text, const std::vector<ir::Sym>& scope, ir::Type wanted);

}  // namespace lw::rewrites
