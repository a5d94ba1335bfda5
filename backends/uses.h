// Which symbols a piece of code declares and uses.
#pragma once

#include <functional>
#include <vector>

#include "ir/stmt.h"

namespace lw::backends {

/// Visits every part of the expression, or of every expression in the block.
void for_each_part(const ir::Expr& expr, const std::function<void(const ir::Expr&)>& visit);
void for_each_part(const ir::Block& block, const std::function<void(const ir::Expr&)>& visit);

/// The buffers that it reads or writes, each once, in order of appearance.
std::vector<ir::Sym> buffers_in(const ir::Expr& expr);
std::vector<ir::Sym> buffers_in(const ir::Block& block);

/// Counters and locals.
std::vector<ir::Sym> symbols_declared_in(const ir::Block& block);

/// Where a statement stores its value, if C can write it as `target = value`; else null.
ir::Expr target_of(const ir::Stmt& stmt);

/// Whether the block needs the target's headers and flags. A prefetch does not.
bool uses_instructions(const ir::Block& block);

}  // namespace lw::backends
