#include "checker/stored_range.h"

#include <algorithm>

#include "checker/effects.h"
#include "checker/update.h"
#include "checker/value_range.h"
#include "ir/traverse.h"

namespace lw::checker {
namespace {

using ir::Interval;
using ir::Wide;

constexpr std::int64_t kMostTerms = std::int64_t{1} << 32;

/// The least limit that is found for a trip count, or `kMostTerms` if there is none below that.
std::int64_t trip_limit(const Context& context, const ir::For& loop) {
  std::int64_t low = 0;
  std::int64_t high = kMostTerms;
  while (low < high) {
    const std::int64_t middle = (low + high) / 2;
    if (context.surely(loop.upper - loop.lower <= middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return high;
}

/// How often `write` can store to any one element, or `kMostTerms` if that may be more.
Wide visits(Context context, const Access& write) {
  Wide count = 1;
  for (const ir::Enclosure& enclosure : write.path) {
    const auto* loop = ir::as<ir::For>(enclosure.owner);
    const auto is_counter = [&](const ir::Expr& subscript) {
      return ir::same(subscript, ir::var(loop->counter));
    };
    if (loop != nullptr && std::ranges::none_of(write.index, is_counter))
      count = std::min<Wide>(count * trip_limit(context, *loop), kMostTerms);
    context = context.inside(enclosure);
  }
  return count;
}

}  // namespace

Interval stored_range(const Context& context, const ir::Block& scope, const ir::Sym& local) {
  const Interval anything{ir::lowest(local->type), ir::highest(local->type)};
  Interval start{0, 0};
  Interval growth{0, 0};
  for (const Access& write : accesses_to(scope, local)) {
    if (!write.is_write) continue;
    const Context here = context.inside(write.path);
    ValueRanges ranges(here, false);
    const ir::Assign& assign = *ir::as<ir::Assign>(write.stmt);
    const std::optional<Update> update = as_update(assign);
    if (!update || update->combiner() != ir::OpKind::Add) {
      const Interval value = ranges.of(assign.value);
      start = {std::min(start.low, value.low), std::max(start.high, value.high)};
      continue;
    }
    Interval term = ranges.of(update->operation.operands.at(1 - update->position));
    const Wide count = visits(context, write);
    if (count == kMostTerms || !term.fits(ir::Type::I64)) return anything;
    if (update->operation.kind == ir::OpKind::Sub) term = {-term.high, -term.low};
    growth.low += count * std::min<Wide>(term.low, 0);
    growth.high += count * std::max<Wide>(term.high, 0);
  }
  // A sum that stays in its type has never wrapped.
  const Interval all{start.low + growth.low, start.high + growth.high};
  return all.fits(local->type) ? all : anything;
}

}  // namespace lw::checker
