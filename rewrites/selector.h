// Naming statements by text: "j", "j#2", a label, "t[_] = _".
#pragma once

#include <string>
#include <string_view>

#include "ir/stmt.h"
#include "rewrites/registry.h"

namespace lw::rewrites {

/// Everything in `scope` that `selector` names, in source order. `kind` is `Loop`, `Statement` or
/// `Local`. A bare name is a loop's counter or label, or what a declaration declares.
ir::Block select_all(const ir::Block& scope, std::string_view selector, Kind kind);

/// Bad input, which lists the candidates, unless exactly one is named.
ir::Stmt select_one(const ir::Block& scope, std::string_view selector, Kind kind);

/// A selector that names just `stmt` in `scope`. It depends on names and order, not on how
/// subscripts are spelled.
std::string selector_for(const ir::Block& scope, const ir::Stmt& stmt, Kind kind);

}  // namespace lw::rewrites
