#pragma once

#include "ir/stmt.h"

namespace lw::ir {

/// True only if each read of the scalar in `block` follows a write to it in the same run of
/// `block`.
bool is_set_before_use(const Block& block, const Sym& scalar);

}  // namespace lw::ir
