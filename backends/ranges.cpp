#include "backends/ranges.h"

#include <algorithm>

#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::backends {

namespace {

using namespace ir;

Expr decided(const Expr& expr, const Ranges& ranges) {
  const auto* comparison = expr.as<Op>();
  if (comparison == nullptr || comparison->kind < OpKind::Lt || comparison->kind > OpKind::Ge ||
      !is_integer(comparison->operands[0].type())) {
    return expr;
  }
  // Each is `low < high` or its negation.
  const bool is_swapped = comparison->kind == OpKind::Gt || comparison->kind == OpKind::Le;
  const bool is_strict = comparison->kind == OpKind::Gt || comparison->kind == OpKind::Lt;
  const Interval low = ranges.of(comparison->operands[is_swapped ? 1 : 0]);
  const Interval high = ranges.of(comparison->operands[is_swapped ? 0 : 1]);
  if (low.high < high.low) return boolean(is_strict);
  return low.low >= high.high ? boolean(!is_strict) : expr;
}

}  // namespace

Expr Limit::condition() const {
  const Type type = parameter->type;
  const Expr most = op(OpKind::Shl, {integer(type, 1), integer(Type::I32, bits)});
  const Expr value = var(parameter);
  return is_unsigned(type) ? value <= most
                           : all_of({value >= op(OpKind::Neg, {most}), value <= most});
}

void Ranges::narrow(const Sym& parameter, const Interval& to) {
  const Interval old = of(var(parameter));
  const Wide low = std::max(old.low, to.low);
  known_[parameter.get()] = {low, std::max(low, std::min(old.high, to.high))};
}

void Ranges::assume(const Expr& condition) {
  for (const Expr& part : conjuncts(condition)) {
    const auto* comparison = part.as<Op>();
    if (comparison == nullptr || !is_comparison(comparison->kind)) continue;
    for (std::size_t side = 0; side < 2; ++side) {
      Expr subject = comparison->operands[side];
      if (const Op* conversion = as_op(subject, OpKind::Cast);
          conversion && subject.type() == Type::Index)
        subject = conversion->operands[0];
      const auto bound = constant(comparison->operands[1 - side]);
      if (subject.as<Var>() == nullptr || !is_integer(subject.type()) || !bound) continue;

      const OpKind kind = comparison->kind;
      const Wide gap = kind == OpKind::Lt || kind == OpKind::Gt ? 1 : 0;
      const bool is_below = (kind == OpKind::Lt || kind == OpKind::Le) == (side == 0);
      Interval range;
      if (kind == OpKind::Eq || (kind != OpKind::Ne && is_below)) range.high = *bound - gap;
      if (kind == OpKind::Eq || (kind != OpKind::Ne && !is_below)) range.low = *bound + gap;
      narrow(subject.as<Var>()->symbol, range);
    }
  }
}

void Ranges::assume(const Limit& limit) {
  const Wide most = Wide{1} << limit.bits;
  narrow(limit.parameter, {-most, most});
}

void Ranges::enter(const For& loop) {
  const Wide low = of(loop.lower).low;
  const Wide end = of(loop.upper).high;
  known_[loop.counter.get()] = {low, end >= Interval::kUnbounded ? end : std::max(low, end - 1)};
}

Interval Ranges::of(const Expr& expr) const {
  return interval(expr, [&](const Sym& symbol) {
    const auto found = known_.find(symbol.get());
    return found == known_.end() ? std::nullopt : std::optional(found->second);
  });
}

Expr Ranges::settle(const Expr& expr) const {
  return simplify(transform(expr, [&](const Expr& part) { return decided(part, *this); }));
}

bool is_within(const Interval& range, int bits) {
  const Wide most = Wide{1} << bits;
  return range.low >= -most && range.high <= most;
}

}  // namespace lw::backends
