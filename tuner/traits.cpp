#include "tuner/traits.h"

#include <fmt/core.h>

#include <cmath>

#include "ir/print.h"
#include "ir/traverse.h"

namespace lw::tuner {
namespace {

using Counters = std::vector<ir::Sym>;

/// The loops that an access does not follow are those that reuse it.
void count(const ir::Expr& expr, const Counters& loops, Traits& traits) {
  if (const auto* load = expr.as<ir::Load>()) {
    const auto followed = std::ranges::count_if(
        loops, [&](const ir::Sym& counter) { return ir::mentions(expr, counter); });
    if (!load->index.empty())
      ++traits[fmt::format("accesses along {} of {} loops", followed, loops.size())];
    return;
  }
  if (const auto* op = expr.as<ir::Op>())
    ++traits[fmt::format("operation {}", ir::spelling(op->kind))];
  for (const ir::Expr& operand : ir::children(expr)) count(operand, loops, traits);
}

void count(const ir::Block& block, const Counters& loops, Traits& traits) {
  for (const ir::Stmt& stmt : block) {
    Counters within = loops;
    if (const auto* loop = ir::as<ir::For>(stmt)) {
      ++traits[fmt::format("loops at depth {}", loops.size())];
      within.push_back(loop->counter);
    }
    if (ir::as<ir::If>(stmt) != nullptr) ++traits["conditions"];
    if (const auto* alloc = ir::as<ir::Alloc>(stmt); alloc != nullptr && alloc->buffer->rank() > 0)
      ++traits["local arrays"];
    if (const auto* assign = ir::as<ir::Assign>(stmt)) {
      ++traits[fmt::format("stores of {}", ir::name(assign->buffer->type))];
      if (ir::mentions(assign->value, assign->buffer)) ++traits["updates"];
      count(assign->value, loops, traits);
    }
    for (const ir::Block* inner : ir::blocks(stmt)) count(*inner, within, traits);
  }
}

}  // namespace

Traits traits_of(const ir::Function& function) {
  Traits traits;
  for (const ir::Kernel& region : function.regions) count(region.body, {}, traits);
  return traits;
}

double dissimilarity(const Traits& a, const Traits& b) {
  double total = 0;
  double shared = 0;
  for (const auto& [name, value] : a) {
    total += std::log1p(value);
    if (b.contains(name)) shared += std::log1p(std::min(value, b.at(name)));
  }
  for (const auto& [name, value] : b) total += std::log1p(value);
  return total == 0 ? 0 : 1 - shared / (total - shared);
}

}  // namespace lw::tuner
