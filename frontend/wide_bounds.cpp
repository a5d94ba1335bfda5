#include "frontend/wide_bounds.h"

#include <algorithm>

#include "ir/interval.h"
#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

using ir::Expr;

/// No machine has an array of half as many elements.
constexpr std::int64_t kBeyondArrays = std::int64_t{1} << 60;

bool is_within(const Expr& index, std::int64_t limit) {
  const ir::Interval range = ir::interval(index);
  return range.low >= -limit && range.high <= limit;
}

/// Null unless the bound is small, or is a loaded value and nothing more.
Expr clamped(const Expr& bound) {
  if (is_within(bound, kBeyondArrays)) return bound;
  const ir::Op* widening = ir::as_op(bound, ir::OpKind::Cast);
  if (widening == nullptr || widening->operands[0].as<ir::Load>() == nullptr) return {};
  const Expr& loaded = widening->operands[0];
  if (loaded.type() == ir::Type::I64) return ir::max(ir::min(bound, kBeyondArrays), -kBeyondArrays);
  return ir::cast(ir::Type::Index, ir::min(loaded, ir::integer(loaded.type(), kBeyondArrays)));
}

bool surely_subscripts(const Expr& expr, const ir::Sym& counter) {
  const auto* element = expr.as<ir::Load>();
  if (element != nullptr && !element->index.empty() &&
      is_within(ir::simplify(element->index.back() - ir::var(counter)), kBeyondArrays / 4)) {
    return true;
  }
  const std::vector<Expr>& parts = ir::children(expr);
  return std::any_of(parts.begin(), ir::is_lazy(expr) ? parts.begin() + 1 : parts.end(),
                     [&](const Expr& part) { return surely_subscripts(part, counter); });
}

}  // namespace

ir::For with_clamped_bounds(ir::For loop) {
  const Expr lower = clamped(loop.lower);
  const Expr upper = clamped(loop.upper);
  if (!lower || !upper || (ir::same(lower, loop.lower) && ir::same(upper, loop.upper))) return loop;
  const bool subscripts = std::ranges::any_of(loop.body, [&](const ir::Stmt& stmt) {
    return std::ranges::any_of(ir::expressions(stmt), [&](const Expr& expr) {
      return surely_subscripts(expr, loop.counter);
    });
  });
  if (!subscripts) return loop;
  // Other variables count the iterations from there.
  if (!ir::same(lower, loop.lower)) {
    loop.body = ir::transform(
        loop.body, [&](const Expr& part) { return ir::same(part, loop.lower) ? lower : part; });
  }
  loop.lower = lower;
  loop.upper = upper;
  return loop;
}

}  // namespace lw::frontend
