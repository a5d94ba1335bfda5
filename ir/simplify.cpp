#include "ir/simplify.h"

#include <algorithm>

#include "ir/polynomial.h"
#include "ir/traverse.h"

namespace lw::ir {
namespace {

bool is_ring_operation(const Expr& expr) {
  const auto* operation = expr.as<Op>();
  return operation != nullptr && expr.type() == Type::Index && operation->kind <= OpKind::Mul;
}

Expr simplify_factors(const Expr& expr) {
  return is_ring_operation(expr) ? map_children(expr, simplify_factors) : simplify(expr);
}

/// Puts x back for `c * (x / c) + x % c`, which a collapsed loop leaves in a flat subscript.
Polynomial rejoined(const Polynomial& sum) {
  for (const Term& low : sum.terms()) {
    const Op* remainder = low.factors.size() == 1 ? as_op(low.factors[0], OpKind::Rem) : nullptr;
    const std::int64_t divisor =
        remainder != nullptr ? constant(remainder->operands[1]).value_or(0) : 0;
    if (divisor <= 0) continue;
    const Expr quotient = remainder->operands[0] / remainder->operands[1];
    for (const Term& high : sum.terms()) {
      if (high.coefficient % divisor == 0 && high.coefficient / divisor == low.coefficient &&
          same(high.factors, {quotient})) {
        return rejoined(sum - Polynomial(low) - Polynomial(high) +
                        Polynomial(remainder->operands[0]) * low.coefficient);
      }
    }
  }
  return sum;
}

Expr fold_division(const Expr& expr, const Op& division) {
  const auto divisor = constant(division.operands[1]);
  if (!divisor || *divisor == 0) return expr;
  const Op* inner = as_op(division.operands[0], OpKind::Rem);
  if (division.kind == OpKind::Rem && inner != nullptr && *divisor > 1) {
    const std::int64_t modulus = constant(inner->operands[1]).value_or(0);
    if (modulus > 0 && modulus % *divisor == 0) return inner->operands[0] % *divisor;
  }
  const auto [quotient, remainder] =
      Polynomial(division.operands[0]).divide(Polynomial(division.operands[1]));
  const auto left_over = remainder.constant();
  if (!left_over || (*left_over != 0 && !quotient.constant())) return expr;
  return division.kind == OpKind::Div ? quotient.expr() : Expr(*left_over);
}

/// Adds the operands of nested minima (or maxima) to `kept`, less those that can never win.
void gather_extremes(const Expr& expr, OpKind kind, std::vector<Expr>& kept) {
  if (const Op* nested = as_op(expr, kind)) {
    for (const Expr& operand : nested->operands) gather_extremes(operand, kind, kept);
    return;
  }
  for (Expr& other : kept) {
    if (const auto difference = constant_difference(expr, other)) {
      if ((*difference < 0) == (kind == OpKind::Min)) other = expr;
      return;
    }
  }
  kept.push_back(expr);
}

Expr fold_extreme(const Expr& expr, OpKind kind) {
  std::vector<Expr> kept;
  gather_extremes(expr, kind, kept);
  Expr result = kept.front();
  for (std::size_t i = 1; i < kept.size(); ++i) result = op(kind, {result, kept[i]});
  return result;
}

Expr fold_comparison(const Expr& expr, const Op& comparison) {
  const auto difference = constant_difference(comparison.operands[0], comparison.operands[1]);
  if (!difference) return expr;
  switch (comparison.kind) {
    case OpKind::Lt: return boolean(*difference < 0);
    case OpKind::Le: return boolean(*difference <= 0);
    case OpKind::Gt: return boolean(*difference > 0);
    case OpKind::Ge: return boolean(*difference >= 0);
    case OpKind::Eq: return boolean(*difference == 0);
    default: return boolean(*difference != 0);
  }
}

Expr fold_negation(const Expr& expr, const Expr& operand) {
  if (const auto value = constant(operand)) return boolean(*value == 0);
  const auto* inner = operand.as<Op>();
  if (inner == nullptr) return expr;
  if (inner->kind == OpKind::Not) return inner->operands[0];
  if (inner->operands[0].type() != Type::Index) return expr;
  switch (inner->kind) {
    case OpKind::Lt: return op(OpKind::Ge, inner->operands);
    case OpKind::Le: return op(OpKind::Gt, inner->operands);
    case OpKind::Gt: return op(OpKind::Le, inner->operands);
    case OpKind::Ge: return op(OpKind::Lt, inner->operands);
    case OpKind::Eq: return op(OpKind::Ne, inner->operands);
    case OpKind::Ne: return op(OpKind::Eq, inner->operands);
    default: return expr;
  }
}

Expr fold_connective(const Expr& expr, const Op& connective) {
  const std::int64_t neutral = connective.kind == OpKind::And ? 1 : 0;
  for (std::size_t i = 0; i < 2; ++i) {
    if (const auto value = constant(connective.operands[i]))
      return connective.operands[*value == neutral ? 1 - i : i];
  }
  return same(connective.operands[0], connective.operands[1]) ? connective.operands[0] : expr;
}

Expr fold_conversion(const Expr& expr, const Expr& operand) {
  const Type type = expr.type();
  if (!is_integer(type)) return expr;
  const auto value = constant(operand);
  if (value && *value != INT64_MIN && *value >= lowest(type) && *value <= highest(type))
    return integer(type, *value);
  // Through an index and back, or the other way, where no value changes.
  const auto* inner = operand.as<Op>();
  const bool is_exact =
      inner != nullptr && (inner->kind == OpKind::Narrow ||
                           (inner->kind == OpKind::Cast && operand.type() == Type::Index));
  return is_exact && inner->operands[0].type() == type ? inner->operands[0] : expr;
}

Expr fold(const Expr& expr, const Op& operation) {
  const std::vector<Expr>& operands = operation.operands;
  const bool on_indices = operands[0].type() == Type::Index;
  if (is_comparison(operation.kind)) return on_indices ? fold_comparison(expr, operation) : expr;
  switch (operation.kind) {
    case OpKind::Div:
    case OpKind::Rem: return on_indices ? fold_division(expr, operation) : expr;
    case OpKind::Min:
    case OpKind::Max: return on_indices ? fold_extreme(expr, operation.kind) : expr;
    case OpKind::Not: return fold_negation(expr, operands[0]);
    case OpKind::And:
    case OpKind::Or: return fold_connective(expr, operation);
    case OpKind::Select: {
      const auto condition = constant(operands[0]);
      return condition ? operands[*condition != 0 ? 1 : 2] : expr;
    }
    case OpKind::Cast:
    case OpKind::Narrow: return fold_conversion(expr, operands[0]);
    case OpKind::Bitcast: {
      const Op* inner = as_op(operands[0], OpKind::Bitcast);
      return inner != nullptr && inner->operands[0].type() == expr.type() ? inner->operands[0]
                                                                          : expr;
    }
    default: return expr;
  }
}

}  // namespace

Expr simplify(const Expr& expr) {
  if (children(expr).empty()) return expr;
  Expr result;
  if (is_ring_operation(expr)) {
    result = rejoined(Polynomial(simplify_factors(expr))).expr();
  } else {
    result = map_children(expr, simplify);
    if (const auto* operation = result.as<Op>()) result = fold(Expr(result), *operation);
  }
  return same(result, expr) ? expr : result;
}

}  // namespace lw::ir
