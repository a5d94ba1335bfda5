// Changes to a local's shape, which several primitives offer.
#pragma once

#include "rewrites/rewrite.h"

namespace lw::rewrites {

/// A declaration, and the statements in its scope.
struct Scoped {
  ir::Sym buffer;
  ir::Block block;  ///< Starts with the `Alloc`.
};

/// The declaration at `site` and what follows it, up to the last use.
Scoped scope_of(const ir::Site& site);

/// Whether an instruction in `block` takes `buffer` as an operand, so that its rows must stay.
bool is_operand(const ir::Block& block, const ir::Sym& buffer);
/// Whether it is a tile or a window, so that instructions rely on its last two dimensions.
bool is_used_by_rows(const ir::Block& block, const ir::Sym& buffer);

/// Lays the buffer out as `remapped` does (unless `map` is empty), then lengthens each dimension
/// by its entry of `padding`.
Scoped with_layout(Rewrite& rw, const Scoped& scoped, const std::string& map,
                   const std::vector<std::int64_t>& padding);

/// Moves the buffer to a memory of the target, cutting its last dimension into registers.
Scoped in_memory(Rewrite& rw, const Scoped& scoped, const std::string& memory);

/// An extent, in parameters alone and constant if it can be, that `size` never exceeds at `site`.
ir::Expr extent_for(Rewrite& rw, const ir::Site& site, const ir::Expr& size);

}  // namespace lw::rewrites
