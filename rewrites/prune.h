#pragma once

#include <functional>

#include "ir/stmt.h"

namespace lw::rewrites {

/// `block` without the statements that are `unwanted`, and the loops and ifs that this empties.
ir::Block pruned(const ir::Block& block, const std::function<bool(const ir::Stmt&)>& unwanted);

}  // namespace lw::rewrites
