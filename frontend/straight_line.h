#pragma once

#include "ir/stmt.h"

namespace lw::frontend {

/// What `block` leaves in `result`, as one expression of a modest size. Null unless the block has
/// no loop and assigns only scalars that it declares. Operands are evaluated only where the block
/// evaluates them.
ir::Expr as_expression(const ir::Block& block, const ir::Sym& result);

}  // namespace lw::frontend
