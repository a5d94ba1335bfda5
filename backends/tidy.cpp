#include "backends/tidy.h"

#include <algorithm>
#include <unordered_set>

#include "backends/ranges.h"
#include "backends/sizeless.h"
#include "backends/uses.h"
#include "ir/simplify.h"
#include "ir/site.h"
#include "ir/traverse.h"

namespace lw::backends {
namespace {

using namespace ir;
using Symbols = std::unordered_set<Sym>;

/// Without the statements whose only effect is on `dead` locals.
Block without(const Block& block, const Symbols& dead) {
  const auto is_dead = [&](const Sym& buffer) { return dead.contains(buffer); };
  Block kept;
  for (const Stmt& original : block) {
    const Stmt stmt =
        map_blocks(original, [&](const Block& inner) { return without(inner, dead); });
    const auto* alloc = as<Alloc>(stmt);
    const auto* branch = as<If>(stmt);
    const auto* loop = as<For>(stmt);
    if (branch != nullptr && constant(branch->condition)) {
      kept = concat(kept, constant(branch->condition) != 0 ? branch->then : branch->otherwise);
    } else if (branch != nullptr && branch->then.empty()) {
      if (!branch->otherwise.empty())
        kept.push_back(
            with_node(stmt, If{simplify(negation(branch->condition)), branch->otherwise}));
    } else if (as<Assign>(stmt) != nullptr || as<Call>(stmt) != nullptr) {
      const std::vector<Sym> written = written_buffers({stmt});
      if (written.empty() || !std::ranges::all_of(written, is_dead)) kept.push_back(stmt);
    } else if (!(alloc != nullptr && is_dead(alloc->buffer)) &&
               !(loop != nullptr && loop->body.empty())) {
      kept.push_back(stmt);
    }
  }
  return kept;
}

/// The locals that are read, if at all, only to update themselves.
Symbols dead_locals(const Block& block) {
  Symbols dead;
  walk(block, [&](const Stmt& stmt) {
    if (const auto* alloc = as<Alloc>(stmt)) dead.insert(alloc->buffer);
  });
  walk(block, [&](const Stmt& stmt) {
    const std::vector<Sym> written =
        blocks(stmt).empty() ? written_buffers({stmt}) : std::vector<Sym>{};
    for (const Expr& expr : expressions(stmt)) {
      for (const Sym& buffer : buffers_in(expr)) {
        if (written != std::vector{buffer}) dead.erase(buffer);
      }
    }
  });
  return dead;
}

}  // namespace

Block tidy(const Block& block) {
  Block result = transform_stmts(separate_sizeless_registers(block), [](const Stmt& stmt) {
    return map_expressions(stmt, [](const Expr& expr) { return Ranges().settle(expr); });
  });
  while (true) {
    Block next = without(result, dead_locals(result));
    if (next == result) return result;
    result = std::move(next);
  }
}

}  // namespace lw::backends
