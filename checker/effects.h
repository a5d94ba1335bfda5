// What a block reads and writes.
#pragma once

#include <vector>

#include "ir/site.h"

namespace lw::checker {

/// One read or write in the text. It happens in exactly the iterations of `path` that satisfy the
/// path's conditions and then `conditions`: a may-effect if those read memory, else a must-effect.
struct Access {
  ir::Sym buffer;
  std::vector<ir::Expr> index;
  bool is_write = false;
  ir::Stmt stmt;                     ///< For an instruction, a statement of its `meaning`.
  ir::Path path;                     ///< From the analysed block down to `stmt`.
  std::vector<ir::Expr> conditions;  ///< From the `?:`, `&&` and `||` around a read.
  /// For a local declared inside the block: how many entries of `path` enclose its `Alloc`.
  /// Different iterations of those loops have different copies. Otherwise 0.
  std::size_t private_depth = 0;
  /// Accesses in one iteration of their common loops happen in the order of these numbers.
  std::size_t order = 0;
};

/// Every access in `block`, in `order`, those of bounds and conditions included.
/// An opaque statement is refused as unsupported.
std::vector<Access> accesses(const ir::Block& block);
std::vector<Access> accesses_to(const ir::Block& block, const ir::Sym& buffer);

}  // namespace lw::checker
