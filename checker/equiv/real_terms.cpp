// Floats. Without opt-ins, only identities that keep every bit are used, NaN payloads aside.
#include <algorithm>
#include <bit>
#include <cmath>

#include "checker/equiv/terms.h"
#include "ir/scalar.h"

namespace lw::checker::equiv {
namespace {

using ir::OptIn;

constexpr std::size_t kMostProducts = 4096;
constexpr std::size_t kHighestDegree = 24;

double value_of(Term a) { return real_value(a->value, a->type); }
bool equals(Term a, double value) { return a->is_constant() && value_of(a) == value; }
double scale_of(std::uint64_t coefficient) { return std::bit_cast<double>(coefficient); }
std::uint64_t coefficient_of(double scale) { return std::bit_cast<std::uint64_t>(scale); }

Monomials as_sum(Term a) {
  if (a->form == Form::Polynomial) return a->monomials();
  if (a->is_constant() && !a->is_special) return {{{}, coefficient_of(value_of(a))}};
  return {{{a}, coefficient_of(1)}};
}

/// A product that cancels stays, with the coefficient 0. False if a coefficient leaves the type.
bool add_to(Monomials& sum, const std::vector<Term>& factors, double scale, Type type) {
  const auto [entry, is_new] = sum.try_emplace(factors, 0);
  const double exact = is_new ? scale : scale_of(entry->second) + scale;
  const double total = ir::rounded(exact, type);
  entry->second = coefficient_of(total);
  return std::isfinite(total) && (total != 0 || exact == 0);
}

}  // namespace

double real_value(Wide bits, Type type) {
  return ir::from_bits(static_cast<std::int64_t>(bits), type).real;
}

Wide real_bits(double value, Type type) {
  return Width::of(type).wrapped(ir::to_bits({.real = value}, type));
}

Term Terms::real_number(Type type, double value) { return constant(type, real_bits(value, type)); }

/// A constant operand of a sum or a product comes last.
Term Terms::exact_identity(OpKind kind, const std::vector<Term>& operands) {
  const Term a = operands.front();
  const Term b = operands.back();
  switch (kind) {
    case OpKind::Neg: return a->is(OpKind::Neg) ? a->operands[0] : nullptr;
    case OpKind::Abs:
      return a->is(OpKind::Neg) || a->is(OpKind::Abs) ? real(kind, {a->operands[0]}) : nullptr;
    case OpKind::Sub: return real(OpKind::Add, {a, real(OpKind::Neg, {b})});
    case OpKind::Add:
      if (equals(b, 0) && std::signbit(value_of(b))) return a;
      return a == b ? real(OpKind::Mul, {a, real_number(a->type, 2)}) : nullptr;
    case OpKind::Mul:
      if (a->is(OpKind::Neg)) return real(OpKind::Neg, {real(kind, {a->operands[0], b})});
      if (b->is(OpKind::Neg) || (b->is_constant() && value_of(b) < 0))
        return real(OpKind::Neg, {real(kind, {a, real(OpKind::Neg, {b})})});
      return equals(b, 1) ? a : nullptr;
    case OpKind::Div: {
      int exponent = 0;
      const bool is_power = b->is_constant() && std::abs(std::frexp(value_of(b), &exponent)) == 0.5;
      const double inverse = is_power ? 1 / value_of(b) : 0;
      if (!std::isnormal(inverse) || ir::rounded(inverse, a->type) != inverse) return nullptr;
      return real(OpKind::Mul, {a, real_number(a->type, inverse)});
    }
    case OpKind::Min:
    case OpKind::Max: return a == b ? a : nullptr;
    default: return nullptr;
  }
}

Term Terms::finite_identity(OpKind kind, const std::vector<Term>& operands) {
  const Term a = operands.front();
  const Term b = operands.back();
  if (kind == OpKind::Min || kind == OpKind::Max) {
    const double loser = kind == OpKind::Min ? HUGE_VAL : -HUGE_VAL;
    if (equals(a, loser) && !b->is_special) return b;
    if (equals(b, loser) && !a->is_special) return a;
  }
  if (a->is_special || b->is_special) return nullptr;
  switch (kind) {
    case OpKind::Add: return equals(b, 0) ? a : nullptr;
    case OpKind::Mul: return equals(b, 0) ? real_number(a->type, 0) : nullptr;
    case OpKind::Fmin: return real(OpKind::Min, operands);
    case OpKind::Fmax: return real(OpKind::Max, operands);
    case OpKind::Min:
    case OpKind::Max: return b->id < a->id ? real(kind, {b, a}) : nullptr;
    default: return nullptr;
  }
}

Term Terms::real_polynomial(Type type, Monomials sum) {
  std::erase_if(sum, [&](const auto& product) {
    const double scale = scale_of(product.second);
    if (scale != 0) return false;
    if (allows(OptIn::Finite)) return std::ranges::none_of(product.first, &Node::is_special);
    return product.first.empty() && std::signbit(scale) && sum.size() > 1;
  });
  if (sum.empty()) return real_number(type, 0);
  const auto& [first, scale] = *sum.begin();
  if (sum.size() == 1 && first.size() == 1 && scale_of(scale) == 1) return first[0];
  Node node{.form = Form::Polynomial, .type = type};
  for (const auto& [factors, coefficient] : sum) {
    node.products.emplace_back(coefficient, factors.size());
    node.operands.insert(node.operands.end(), factors.begin(), factors.end());
  }
  return make(std::move(node));
}

/// Null if the operation is no sum or product, or cannot be multiplied out.
Term Terms::regrouped(OpKind kind, const std::vector<Term>& operands) {
  const Type type = operands[0]->type;
  if (kind == OpKind::Min || kind == OpKind::Max)
    return real_extreme(kind, operands[0], operands[1]);
  if (kind > OpKind::Mul) return nullptr;
  const Monomials right = as_sum(operands.back());
  Monomials sum;
  if (kind != OpKind::Mul) {
    if (kind != OpKind::Neg) sum = as_sum(operands[0]);
    const double sign = kind == OpKind::Add ? 1 : -1;
    for (const auto& [factors, scale] : right) {
      if (!add_to(sum, factors, sign * scale_of(scale), type)) return nullptr;
    }
    return real_polynomial(type, std::move(sum));
  }
  const Monomials left = as_sum(operands[0]);
  if (left.size() * right.size() > kMostProducts) return nullptr;
  for (const auto& [x, p] : left) {
    for (const auto& [y, q] : right) {
      std::vector<Term> factors;
      std::ranges::merge(x, y, std::back_inserter(factors), Earlier());
      if (factors.size() > kHighestDegree || !add_to(sum, factors, scale_of(p) * scale_of(q), type))
        return nullptr;
    }
  }
  return real_polynomial(type, std::move(sum));
}

Term Terms::real_extreme(OpKind kind, Term a, Term b) {
  std::vector<Term> all;
  for (const Term side : {a, b}) {
    if (side->is(kind)) all.insert(all.end(), side->operands.begin(), side->operands.end());
    if (!side->is(kind)) all.push_back(side);
  }
  std::ranges::sort(all, Earlier());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  if (all.size() == 1) return all[0];
  return make({.form = Form::Operation, .type = a->type, .kind = kind, .operands = all});
}

Term Terms::real(OpKind kind, std::vector<Term> operands) {
  const Type type = operands[0]->type;
  const auto plain = [&] {
    return make({.form = Form::Operation, .type = type, .kind = kind, .operands = operands});
  };
  if (kind == OpKind::Fma && allows(OptIn::Contract))
    return real(OpKind::Add, {real(OpKind::Mul, {operands[0], operands[1]}), operands[2]});
  if (std::ranges::all_of(operands, &Node::is_constant)) return plain();
  if (kind == OpKind::Add || kind == OpKind::Mul || kind == OpKind::Fma) {
    const auto rank = [](Term a) { return std::pair(a->is_constant(), a->id); };
    if (rank(operands[1]) < rank(operands[0])) std::swap(operands[0], operands[1]);
  }
  if (kind == OpKind::Div && allows(OptIn::Approximate) && !equals(operands[0], 1))
    return real(OpKind::Mul, {operands[0], real(kind, {real_number(type, 1), operands[1]})});
  if (const Term same = allows(OptIn::Finite) ? finite_identity(kind, operands) : nullptr)
    return same;
  if (allows(OptIn::Reassociate)) {
    if (const Term same = regrouped(kind, operands)) return same;
    if (kind <= OpKind::Mul) return plain();
  }
  const Term same = exact_identity(kind, operands);
  return same != nullptr ? same : plain();
}

Term Terms::convert(Type to, Term a) {
  if (to == Type::Bool)
    return compare(OpKind::Ne, a, a->is_float() ? constant(a->type, 0) : number(0));
  if (!ir::is_float(to) && !a->is_float()) return to == Type::Index ? a : wrap(Width::of(to), a);
  if (a->type == to) return a;
  if (!ir::is_float(to)) {
    return make({.form = Form::Operation,
                 .kind = OpKind::Cast,
                 .width = Width::of(to),
                 .operands = {a},
                 .range = Width::of(to).range()});
  }
  // Widening loses nothing.
  if (a->is_float() && a->is(OpKind::Cast) && a->operands[0]->is_float() &&
      ir::bytes(a->operands[0]->type) < ir::bytes(a->type))
    return convert(to, a->operands[0]);
  return make({.form = Form::Operation, .type = to, .kind = OpKind::Cast, .operands = {a}});
}

Term Terms::bitcast(Type to, Term a) {
  const Width bits{8 * ir::bytes(to), false};
  if (a->is_float() == ir::is_float(to) && (!a->is_float() || a->type == to))
    return a->is_float() ? a : wrap(Width::of(to), a);
  if (a->is_float() && ir::is_float(to)) return bitcast(to, bitcast(Type::U16, a));
  if (!a->is_float()) a = wrap(bits, a);
  if (a->is_constant()) return constant(to, Width::of(to).wrapped(a->value));
  const auto is_raw = [](Term part) { return part->is_constant() || part->is(OpKind::Bitcast); };
  if (a->is(OpKind::Select) && (is_raw(a->operands[1]) || is_raw(a->operands[2]))) {
    const Term then = bitcast(to, a->operands[1]);
    return select(a->operands[0], then, bitcast(to, a->operands[2]));
  }
  if (a->is_float()) {
    if (a->is(OpKind::Bitcast)) return wrap(Width::of(to), a->operands[0]);
    return wrap(Width::of(to), operation(OpKind::Bitcast, {a}, bits.range()));
  }
  const auto source = [&](Term part) {
    return part->is(OpKind::Bitcast) && part->operands[0]->type == to ? part->operands[0] : nullptr;
  };
  if (source(a) != nullptr) return source(a);
  const Wide sign = Wide{1} << (bits.bits - 1);
  if (a->is(OpKind::BitXor) && a->operands[1]->is(sign) && source(a->operands[0]) != nullptr)
    return real(OpKind::Neg, {source(a->operands[0])});
  if (a->form == Form::Polynomial && a->operands.size() == 1 && source(a->operands[0]) != nullptr &&
      a == wrap({bits.bits - 1, false}, a->operands[0]))
    return real(OpKind::Abs, {source(a->operands[0])});
  return make({.form = Form::Operation,
               .type = to,
               .kind = OpKind::Bitcast,
               .operands = {a},
               .is_special = true});
}

Term Terms::rest_of_sum(Term whole, Term part) {
  if (!whole->is_float()) return integer(OpKind::Sub, Type::Index, whole, part);
  Monomials rest = as_sum(whole);
  for (const auto& [factors, scale] : as_sum(part))
    add_to(rest, factors, -scale_of(scale), whole->type);
  std::erase_if(rest, [](const auto& product) { return scale_of(product.second) == 0; });
  return rest.empty() ? nullptr : real_polynomial(whole->type, std::move(rest));
}

}  // namespace lw::checker::equiv
