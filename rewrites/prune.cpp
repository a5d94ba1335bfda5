#include "rewrites/prune.h"

#include <algorithm>

#include "ir/traverse.h"

namespace lw::rewrites {

ir::Block pruned(const ir::Block& block, const std::function<bool(const ir::Stmt&)>& unwanted) {
  ir::Block kept;
  for (const ir::Stmt& original : block) {
    if (unwanted(original)) continue;
    const ir::Stmt stmt =
        ir::map_blocks(original, [&](const ir::Block& inner) { return pruned(inner, unwanted); });
    const auto is_empty = [](const ir::Block* inner) { return inner->empty(); };
    if (stmt == original || !std::ranges::all_of(ir::blocks(stmt), is_empty)) kept.push_back(stmt);
  }
  return kept;
}

}  // namespace lw::rewrites
