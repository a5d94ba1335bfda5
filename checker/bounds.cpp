#include "checker/bounds.h"

#include <algorithm>

#include "checker/simplify.h"
#include "checker/solver.h"
#include "ir/interval.h"
#include "ir/polynomial.h"
#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::checker {
namespace {

using ir::Expr;
using ir::OpKind;
using ir::Polynomial;

constexpr int kMostSplits = 256;

const ir::Op* as_extreme(const Expr& expr) {
  const ir::Op* least = ir::as_op(expr, OpKind::Min);
  return least != nullptr ? least : ir::as_op(expr, OpKind::Max);
}

/// Bounds expressions over one loop. Every function gives null where it finds no bound.
class Bounder {
 public:
  Bounder(Context inside, const ir::For& loop) : inside_(std::move(inside)), loop_(loop) {}

  Expr bound(const Expr& index, bool above) {
    if (!varies(index)) return index;
    if (++splits_ > kMostSplits) return {};
    const Polynomial whole(index);
    // A min or max goes to the top first, since its operands often cancel against the rest.
    for (const ir::Term& term : whole.terms()) {
      const ir::Op* extreme = term.factors.size() == 1 ? as_extreme(term.factors[0]) : nullptr;
      if (extreme == nullptr || !varies(term.factors[0])) continue;
      const auto with = [&](const Expr& operand) {
        return bound((whole - Polynomial(term) + Polynomial(operand) * term.coefficient).expr(),
                     above);
      };
      const bool is_min = (extreme->kind == OpKind::Min) == (term.coefficient > 0);
      const Expr a = with(extreme->operands[0]);
      const Expr b = with(extreme->operands[1]);
      if (a && b) return is_min ? ir::min(a, b) : ir::max(a, b);
      if (is_min != above) return {};
      return a ? a : b;
    }
    return bound_sum(whole, above);
  }

 private:
  bool varies(const Expr& expr) const {
    return ir::mentions(expr, loop_.counter) || ir::can_trap(expr);
  }

  Expr bound_sum(const Polynomial& whole, bool above) {
    Polynomial linear = whole;
    Expr sum = 0;
    for (const ir::Term& term : whole.terms()) {
      const Polynomial alone(term);
      if (alone.linear_in(loop_.counter) && !ir::can_trap(alone.expr())) continue;
      const Expr part = bound_term(term, above);
      if (!part) return {};
      linear = linear - alone;
      sum = sum + part;
    }
    const auto parts = linear.linear_in(loop_.counter);
    if (!parts) return {};
    const Expr moving = scaled(parts->slope.expr(), ir::var(loop_.counter), above);
    return moving ? ir::simplify(parts->rest.expr() + moving + sum) : Expr();
  }

  Expr bound_term(const ir::Term& term, bool above) {
    ir::Term steady = term;
    const auto factor =
        std::ranges::find_if(steady.factors, [&](const Expr& part) { return varies(part); });
    const Expr moving = std::move(*factor);
    steady.factors.erase(factor);
    const Expr slope = Polynomial(steady).expr();
    return varies(slope) ? Expr() : scaled(slope, moving, above);
  }

  /// A bound on `slope * factor`.
  Expr scaled(const Expr& slope, const Expr& factor, bool above) {
    const auto known = ir::constant(slope);
    if (known == 0) return 0;
    const bool rises = known ? *known > 0 : inside_.surely(slope >= 0);
    const bool falls = known ? *known < 0 : !rises && inside_.surely(slope <= 0);
    const Expr a = bound_factor(factor, above != falls);
    if (!a || rises || falls) return a ? slope * a : Expr();
    const Expr b = bound_factor(factor, !above);
    return b ? ir::op(above ? OpKind::Max : OpKind::Min, {slope * a, slope * b}) : Expr();
  }

  Expr bound_factor(const Expr& factor, bool above) {
    if (factor.as<ir::Var>() != nullptr) {
      const Expr end = above ? loop_.upper - 1 : loop_.lower;
      return ir::can_trap(end) ? bound(end, above) : end;
    }
    if (as_extreme(factor) != nullptr) return bound(factor, above);
    const ir::Op* division = ir::as_op(factor, OpKind::Div);
    if (division != nullptr && !varies(division->operands[1]) &&
        ir::interval(division->operands[1]).low > 0 && !ir::can_trap(1 / division->operands[1])) {
      const Expr dividend = bound(division->operands[0], above);
      return dividend ? dividend / division->operands[1] : Expr();
    }
    if (!above && inside_.surely(factor >= 0)) return 0;
    // The whole range of a wide type is a bound, but of no use to anyone.
    const ir::Interval range = ir::interval(factor);
    const ir::Wide end = above ? range.high : range.low;
    return end > -INT32_MAX && end < INT32_MAX ? Expr(static_cast<std::int64_t>(end)) : Expr();
  }

  Context inside_;
  const ir::For& loop_;
  int splits_ = 0;
};

}  // namespace

Bounds bounds_over(const Context& outside, const ir::Path& path, const Expr& index) {
  Bounds bounds{index, index};
  for (std::size_t depth = path.size(); depth-- > 0;) {
    const auto* loop = ir::as<ir::For>(path[depth].owner);
    if (loop == nullptr) continue;
    // Everything on the path holds of the iterations that count, the inner conditions too.
    const Context inside = outside.inside(path);
    if (bounds.low) bounds.low = Bounder(inside, *loop).bound(bounds.low, false);
    if (bounds.high) bounds.high = Bounder(inside, *loop).bound(bounds.high, true);
  }
  for (Expr* end : {&bounds.low, &bounds.high}) {
    if (*end) *end = ir::can_trap(*end) ? Expr() : simplify(outside, *end);
  }
  return bounds;
}

std::optional<std::int64_t> largest_value(const Context& context, const Expr& index,
                                          std::int64_t limit) {
  if (const auto value = ir::constant(index))
    return *value <= limit ? std::optional(std::max<std::int64_t>(*value, 0)) : std::nullopt;
  if (!context.surely(index <= limit)) return std::nullopt;
  std::int64_t refuted = -1;
  std::int64_t proved = limit;
  while (proved - refuted > 1) {
    const std::int64_t guess = std::min(2 * refuted + 4, refuted + (proved - refuted) / 2);
    (context.surely(index <= guess) ? proved : refuted) = guess;
  }
  return proved;
}

}  // namespace lw::checker
