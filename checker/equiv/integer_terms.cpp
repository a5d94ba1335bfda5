// Integers as polynomials modulo a power of two. Lanes that are joined into a word by shifts and
// taken apart again come out as they went in.
#include <algorithm>
#include <bit>

#include "checker/equiv/terms.h"

namespace lw::checker::equiv {
namespace {

using ir::Interval;

constexpr std::size_t kMostProducts = 64;
constexpr std::size_t kHighestDegree = 4;
constexpr Width kSigned{64, true};
constexpr Width kUnsigned{64, false};

Wide bounded(Wide value) { return std::clamp(value, -Interval::kUnbounded, Interval::kUnbounded); }

bool is_bounded(const Interval& a) {
  return a.low > -Interval::kUnbounded && a.high < Interval::kUnbounded;
}

Interval plus(const Interval& a, const Interval& b) {
  if (!is_bounded(a) || !is_bounded(b)) return {};
  return {bounded(a.low + b.low), bounded(a.high + b.high)};
}

Interval times(const Interval& a, const Interval& b) {
  if (!is_bounded(a) || !is_bounded(b)) return {};
  Interval result{Interval::kUnbounded, -Interval::kUnbounded};
  for (const Wide x : {a.low, a.high}) {
    for (const Wide y : {b.low, b.high}) {
      Wide product = 0;
      if (__builtin_mul_overflow(x, y, &product)) return {};
      result = {std::min(result.low, bounded(product)), std::max(result.high, bounded(product))};
    }
  }
  return result;
}

Interval exact_range(OpKind kind, Term a, Term b) {
  if (kind == OpKind::Mul) return times(a->range, b->range);
  return plus(a->range, kind == OpKind::Add ? b->range : Interval{-b->range.high, -b->range.low});
}

/// With the coefficients taken as signed.
Interval range_of(const Monomials& sum) {
  Interval total{0, 0};
  for (const auto& [factors, coefficient] : sum) {
    const Wide scale = static_cast<std::int64_t>(coefficient);
    Interval product{scale, scale};
    for (const Term factor : factors) product = times(product, factor->range);
    total = plus(total, product);
  }
  return total;
}

Monomials alone(Term a) { return {{{a}, 1}}; }

void add_to(Monomials& sum, const Monomials& more, std::uint64_t scale) {
  for (const auto& [factors, coefficient] : more) sum[factors] += coefficient * scale;
}

/// Nothing if it would be large.
std::optional<Monomials> product_of(const Monomials& a, const Monomials& b) {
  if (a.size() > 1 && b.size() > 1 && a.size() * b.size() > kMostProducts) return std::nullopt;
  Monomials result;
  for (const auto& [left, x] : a) {
    for (const auto& [right, y] : b) {
      if (left.size() + right.size() > kHighestDegree) return std::nullopt;
      std::vector<Term> factors;
      std::ranges::merge(left, right, std::back_inserter(factors), Earlier());
      result[factors] += x * y;
    }
  }
  return result;
}

int trailing_zeros(Term a) {
  if (a->is_constant()) return std::countr_zero(static_cast<std::uint64_t>(a->value));
  if (a->form != Form::Polynomial) return 0;
  std::uint64_t bits = 0;
  for (const auto& product : a->products) bits |= product.first;
  return std::countr_zero(bits);
}

bool share_no_bit(Term low, Term high) {
  return low->range.low >= 0 && low->range.high < Wide{1} << trailing_zeros(high);
}

/// The exponent if the term is a power of two, else -1.
int exponent_of(Wide value) {
  const auto word = static_cast<std::uint64_t>(value);
  if (value == Wide{1} << 64) return 64;
  return value > 0 && value == word && std::has_single_bit(word) ? std::countr_zero(word) : -1;
}

bool is_mask(Term a) {
  return a->is(OpKind::Select) && a->operands[1]->is_constant() && a->operands[2]->is_constant();
}

Interval bitwise_range(OpKind kind, const Interval& a, const Interval& b) {
  if (kind == OpKind::BitAnd && (a.low >= 0 || b.low >= 0))
    return {0, a.low < 0 ? b.high : (b.low < 0 ? a.high : std::min(a.high, b.high))};
  Wide power = 1;
  while (power <= std::max({a.high, b.high, -a.low - 1, -b.low - 1})) power *= 2;
  return {a.low < 0 || b.low < 0 ? -power : 0, power - 1};
}

}  // namespace

Monomials Terms::expansion(Term a, int bits) {
  if (a->is_constant()) return {{{}, static_cast<std::uint64_t>(a->value)}};
  if (a->form != Form::Polynomial || a->width.bits < bits) return alone(a);
  const auto opens = [&](Term part) {
    return part->form == Form::Polynomial && part->width.bits >= bits;
  };
  if (std::ranges::none_of(a->operands, opens)) return a->monomials();
  Monomials sum;
  for (const auto& [factors, coefficient] : a->monomials()) {
    std::optional<Monomials> product = Monomials{{{}, 1}};
    // Factors of a long product were left closed because it grew too large.
    const bool stays_closed = bits == a->width.bits && factors.size() > 1;
    for (const Term factor : factors) {
      if (product && !stays_closed) product = product_of(*product, expansion(factor, bits));
    }
    add_to(sum, product && !stays_closed ? *product : Monomials{{factors, 1}}, coefficient);
  }
  return sum;
}

/// The value must lie in `range`, and that in `width`.
Term Terms::stored(Width width, const Monomials& sum, const Interval& range) {
  Node node{.form = Form::Polynomial, .width = width, .range = range};
  for (const auto& [factors, coefficient] : sum) {
    if (coefficient == 0) continue;
    node.products.emplace_back(coefficient, factors.size());
    node.operands.insert(node.operands.end(), factors.begin(), factors.end());
  }
  if (node.products.size() == 1 && node.operands.size() == 1 && node.products[0].first == 1 &&
      width.holds(node.operands[0]->range))
    return node.operands[0];
  return make(std::move(node));
}

Term Terms::polynomial(Width width, const Monomials& sum) {
  Monomials reduced;
  for (const auto& [factors, coefficient] : sum) {
    const auto least = static_cast<std::uint64_t>(Width{width.bits, true}.wrapped(coefficient));
    if (least != 0) reduced.emplace_hint(reduced.end(), factors, least);
  }
  const Interval range = range_of(reduced);
  if (width.holds(range)) return stored(kSigned.holds(range) ? kSigned : kUnsigned, reduced, range);
  return stored(width, reduced, width.range());
}

Term Terms::wrap(Width width, Term a) {
  if (width.holds(a->range)) return a;
  if (a->is_constant()) return number(width.wrapped(a->value));
  if (a->is(OpKind::Select) && (a->operands[1]->is_constant() || a->operands[2]->is_constant())) {
    const Term then = wrap(width, a->operands[1]);
    return select(a->operands[0], then, wrap(width, a->operands[2]));
  }
  const Monomials sum = expansion(a, width.bits);
  const Term result = polynomial(width, sum);
  // The parts that were dropped may have hidden a choice.
  const bool is_lone = result->form == Form::Polynomial && result->width == width &&
                       result->operands.size() == 1 && result->products.size() == 1 &&
                       result->products[0].first == 1;
  return is_lone && result->operands[0] != a ? wrap(width, result->operands[0]) : result;
}

Term Terms::ring(OpKind kind, Width width, Term a, Term b) {
  const Interval range = exact_range(kind, a, b);
  const bool is_exact = width.holds(range);
  if (is_exact && range.low == range.high) return number(range.low);
  const int bits = is_exact ? 64 : width.bits;
  Monomials sum = expansion(a, bits);
  if (kind != OpKind::Mul) {
    add_to(sum, expansion(b, bits), kind == OpKind::Add ? 1 : ~std::uint64_t{0});
  } else if (auto product = product_of(sum, expansion(b, bits))) {
    sum = std::move(*product);
  } else {
    sum = {{{std::min(a, b, Earlier()), std::max(a, b, Earlier())}, 1}};
  }
  if (!is_exact) return polynomial(width, sum);
  // This also bounds a sum in which terms have cancelled.
  const Interval other = range_of(sum);
  const Width whole = kSigned.holds(range) ? kSigned : kUnsigned;
  return stored(whole, sum,
                whole.holds(other)
                    ? Interval{std::max(range.low, other.low), std::min(range.high, other.high)}
                    : range);
}

Term Terms::shift_right(Term a, int count) {
  if (count == 0) return a;
  const Interval range{a->range.low >> count, a->range.high >> count};
  if (range.low == range.high) return number(range.low);
  if (is_mask(a)) {
    const Term then = shift_right(a->operands[1], count);
    return select(a->operands[0], then, shift_right(a->operands[2], count));
  }
  if (a->form == Form::Polynomial && count < a->width.bits) {
    Monomials low;
    Monomials high;
    for (const auto& [factors, coefficient] : a->monomials()) {
      if (std::countr_zero(coefficient) < count) {
        low[factors] = coefficient;
      } else {
        high[factors] = static_cast<std::uint64_t>(static_cast<std::int64_t>(coefficient) >> count);
      }
    }
    if (!high.empty() && Width{count, false}.holds(polynomial(kSigned, low)->range)) {
      const Width left{a->width.bits - count, a->width.is_signed};
      const Term whole = polynomial(kSigned, high);
      return wrap(left, whole);
    }
  }
  return operation(OpKind::Shr, {a, number(count)}, range);
}

Term Terms::divide(OpKind kind, Width width, Term a, Term b) {
  const int exponent = b->is_constant() ? exponent_of(b->value) : -1;
  if (exponent == 0) return kind == OpKind::Div ? a : number(0);
  if (exponent > 0 && a->range.low >= 0)
    return kind == OpKind::Div ? shift_right(a, exponent) : wrap({exponent, false}, a);
  const auto [low, high] = a->range;
  if (kind == OpKind::Rem) {
    const Wide most = std::max<Wide>(std::max(b->range.high, -b->range.low) - 1, 0);
    return operation(kind, {a, b},
                     {std::clamp<Wide>(low, -most, 0), std::clamp<Wide>(high, 0, most)});
  }
  if (b->is_constant() && b->value > 0)
    return operation(kind, {a, b}, {low / b->value, high / b->value});
  const Wide size = std::max(high, -low);
  return wrap(width, operation(kind, {a, b}, {low >= 0 && b->range.low >= 0 ? 0 : -size, size}));
}

Term Terms::bitwise(OpKind kind, Width width, Term a, Term b) {
  if (a->is_constant() || (!b->is_constant() && b->id < a->id)) std::swap(a, b);
  if (a == b) return kind == OpKind::BitXor ? number(0) : a;
  if (b->is(0)) return kind == OpKind::BitAnd ? b : a;
  if (b->is(width.wrapped(-1))) {
    if (kind == OpKind::BitXor) return ring(OpKind::Sub, width, b, a);
    return kind == OpKind::BitAnd ? a : b;
  }
  if (kind == OpKind::BitAnd && b->is_constant()) {
    if (const int kept = exponent_of(b->value + 1); kept > 0) return wrap({kept, false}, a);
    if (const int cleared = exponent_of(width.wrapped(~b->value) + 1); cleared > 0)
      return ring(OpKind::Mul, width, shift_right(a, cleared), number(Wide{1} << cleared));
  }
  if (kind != OpKind::BitAnd && (share_no_bit(a, b) || share_no_bit(b, a)))
    return ring(OpKind::Add, width, a, b);
  const bool is_one_choice =
      a->is(OpKind::Select) && b->is(OpKind::Select) && a->operands[0] == b->operands[0];
  if (is_one_choice || is_mask(a) || is_mask(b)) {
    const Term mask = is_mask(a) ? a : b;
    const Term other = is_mask(a) ? b : a;
    const auto branch = [&](std::size_t side) {
      return bitwise(kind, width, mask->operands[side],
                     is_one_choice ? other->operands[side] : other);
    };
    const Term then = branch(1);
    return select(mask->operands[0], then, branch(2));
  }
  return operation(kind, {a, b}, bitwise_range(kind, a->range, b->range));
}

/// Nested minima, or maxima, are one operation on a set.
Term Terms::extreme(OpKind kind, Term a, Term b) {
  const bool is_min = kind == OpKind::Min;
  if (a->range.high <= b->range.low) return is_min ? a : b;
  if (b->range.high <= a->range.low) return is_min ? b : a;
  std::vector<Term> all;
  for (const Term side : {a, b}) {
    if (side->is(kind)) all.insert(all.end(), side->operands.begin(), side->operands.end());
    if (!side->is(kind)) all.push_back(side);
  }
  std::ranges::sort(all, Earlier());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  if (all.size() == 1) return all[0];
  const auto pick = [&](Wide x, Wide y) { return is_min ? std::min(x, y) : std::max(x, y); };
  return operation(kind, all,
                   {pick(a->range.low, b->range.low), pick(a->range.high, b->range.high)});
}

Term Terms::integer(OpKind kind, Type type, Term a, Term b) {
  const Width width = Width::of(type);
  if (type == Type::Index && a->is_constant() && b->is_constant() && kind >= OpKind::Add &&
      kind <= OpKind::Mul && is_bounded(exact_range(kind, a, b)))
    return number(exact_range(kind, a, b).low);
  const auto masked = [&] { return wrap({exponent_of(width.bits), false}, b); };
  switch (kind) {
    case OpKind::Neg: return integer(OpKind::Sub, type, number(0), a);
    case OpKind::BitNot: return integer(OpKind::Sub, type, number(width.wrapped(-1)), a);
    case OpKind::Add:
    case OpKind::Sub:
    case OpKind::Mul:
      if (kind == OpKind::Sub && a->is_constant() && is_mask(b)) {
        const Term then = ring(kind, width, a, b->operands[1]);
        return select(b->operands[0], then, ring(kind, width, a, b->operands[2]));
      }
      return ring(kind, width, a, b);
    case OpKind::Div:
    case OpKind::Rem: return divide(kind, width, a, b);
    case OpKind::Min:
    case OpKind::Max: return extreme(kind, a, b);
    case OpKind::Abs: {
      if (a->range.low >= 0) return a;
      return wrap(width, operation(kind, {a}, {0, std::max(a->range.high, -a->range.low)}));
    }
    case OpKind::Shl:
      if (b->is_constant()) return ring(OpKind::Mul, width, a, number(Wide{1} << masked()->value));
      return make({.form = Form::Operation,
                   .kind = kind,
                   .width = width,
                   .operands = {a, masked()},
                   .range = width.range()});
    case OpKind::Shr:
      if (b->is_constant()) return shift_right(a, static_cast<int>(masked()->value));
      return operation(kind, {a, masked()},
                       {std::min<Wide>(a->range.low, 0), std::max<Wide>(a->range.high, 0)});
    default: return bitwise(kind, width, a, b);
  }
}

Term Terms::overflows(OpKind kind, Type type, Term a, Term b) {
  const Width width = Width::of(type);
  if (width.holds(exact_range(kind, a, b))) return number(0);
  if (kind != OpKind::Sub && b->id < a->id) std::swap(a, b);
  return make(
      {.form = Form::Overflow, .kind = kind, .width = width, .operands = {a, b}, .range = {0, 1}});
}

}  // namespace lw::checker::equiv
