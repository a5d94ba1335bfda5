#include "ir/interval.h"

#include <algorithm>

namespace lw::ir {
namespace {

constexpr Wide kLimit = Interval::kUnbounded;

Interval range_of(Type type) {
  return type == Type::Index || is_float(type) ? Interval{} : Interval{lowest(type), highest(type)};
}

bool is_bounded(const Interval& range) { return range.low > -kLimit && range.high < kLimit; }

/// A lower end may only fall and an upper end only rise.
Interval saturated(Wide low, Wide high) {
  return {std::clamp(low, -kLimit, kLimit - 1), std::clamp(high, -kLimit + 1, kLimit)};
}

Interval sum(const Interval& a, const Interval& b) {
  return saturated(a.low <= -kLimit || b.low <= -kLimit ? -kLimit : a.low + b.low,
                   a.high >= kLimit || b.high >= kLimit ? kLimit : a.high + b.high);
}

Interval negated(const Interval& a) { return {-a.high, -a.low}; }

Wide magnitude(const Interval& a) { return std::max(-a.low, a.high); }

Wide times(Wide a, Wide b) {
  if (a == 0 || b == 0) return 0;
  const Wide x = a < 0 ? -a : a;
  const Wide y = b < 0 ? -b : b;
  const Wide size = x >= kLimit || y >= kLimit || x > kLimit / y ? kLimit : x * y;
  return (a < 0) == (b < 0) ? size : -size;
}

Interval product(const Interval& a, const Interval& b) {
  const auto [low, high] = std::minmax(
      {times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  return saturated(low, high);
}

Interval quotient(const Interval& a, const Interval& b) {
  if (b.low > 0 && is_bounded(a) && is_bounded(b)) {
    return {std::min(a.low / b.low, a.low / b.high), std::max(a.high / b.low, a.high / b.high)};
  }
  return {a.low >= 0 && b.low >= 0 ? 0 : -magnitude(a), magnitude(a)};
}

Interval remainder(const Interval& a, const Interval& b) {
  const Wide most = is_bounded(b) ? std::max<Wide>(magnitude(b) - 1, 0) : kLimit;
  return {std::clamp<Wide>(a.low, -most, 0), std::clamp<Wide>(a.high, 0, most)};
}

/// The range that the result would have if its type were wide enough.
Interval unwrapped(const Op& operation, const IntervalOf& known) {
  const auto of = [&](std::size_t i) { return interval(operation.operands[i], known); };
  switch (operation.kind) {
    case OpKind::Neg: return negated(of(0));
    case OpKind::Add: return sum(of(0), of(1));
    case OpKind::Sub: return sum(of(0), negated(of(1)));
    case OpKind::Mul: return product(of(0), of(1));
    case OpKind::Div: return quotient(of(0), of(1));
    case OpKind::Rem: return remainder(of(0), of(1));
    case OpKind::Abs: return {0, magnitude(of(0))};
    case OpKind::Cast:
    case OpKind::Narrow: return of(0);
    case OpKind::Min:
    case OpKind::Max:
    case OpKind::Select: {
      const std::size_t last = operation.operands.size() - 1;
      const Interval a = of(last - 1);
      const Interval b = of(last);
      return {operation.kind == OpKind::Max ? std::max(a.low, b.low) : std::min(a.low, b.low),
              operation.kind == OpKind::Min ? std::min(a.high, b.high) : std::max(a.high, b.high)};
    }
    case OpKind::BitAnd: {
      const Interval mask = of(1);
      return mask.low >= 0 ? Interval{0, mask.high} : Interval{};
    }
    default: return {};
  }
}

}  // namespace

bool Interval::fits(Type type) const { return low >= lowest(type) && high <= highest(type); }

Interval interval(const Expr& expr, const IntervalOf& known) {
  const Type type = expr.type();
  if (const auto* number = expr.as<Int>()) {
    const Wide value =
        type == Type::U64 ? Wide{static_cast<std::uint64_t>(number->value)} : Wide{number->value};
    return {value, value};
  }
  if (const auto* scalar = expr.as<Var>(); scalar != nullptr && known) {
    if (const auto range = known(scalar->symbol)) return *range;
  }
  const auto* operation = expr.as<Op>();
  if (operation == nullptr || !is_integer(type)) return range_of(type);
  const Interval exact = unwrapped(*operation, known);
  return type == Type::Index || exact.fits(type) ? exact : range_of(type);
}

}  // namespace lw::ir
