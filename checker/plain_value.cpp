#include "checker/plain_value.h"

#include <algorithm>
#include <cmath>

#include "checker/update.h"
#include "ir/traverse.h"

namespace lw::checker {
namespace {

using ir::Expr;
using ir::OpKind;

bool is_number(const Expr& expr, double value) {
  return ir::same(expr, ir::real(expr.type(), value));
}

bool is_zero(const Expr& expr) { return is_number(expr, 0.0) || is_number(expr, -0.0); }

bool has_infinite_literal(const Expr& expr) {
  return ir::contains(expr, [](const Expr& part) {
    return part.as<ir::Real>() != nullptr && !std::isfinite(part.as<ir::Real>()->value);
  });
}

Expr negated(const Expr& value) {
  if (const auto* number = value.as<ir::Real>()) return ir::real(value.type(), -number->value);
  const ir::Op* negation = ir::as_op(value, OpKind::Neg);
  return negation != nullptr ? negation->operands[0] : ir::op(OpKind::Neg, {value});
}

bool is_negated(const Expr& value) {
  const auto* number = value.as<ir::Real>();
  return number != nullptr ? std::signbit(number->value) : ir::as_op(value, OpKind::Neg) != nullptr;
}

/// Builds floating-point operations from operands that are plain already.
struct Speller {
  bool is_finite;
  bool is_approximate;

  Expr sum(const Expr& a, const Expr& b) const {
    for (const auto& [x, y] : {std::pair(a, b), std::pair(b, a)}) {
      if (is_number(y, -0.0) || (is_finite && is_zero(y))) return x;
      if (is_approximate && is_number(y, 1) && ir::as_op(x, OpKind::Tanh) != nullptr) {
        const Expr power = product(ir::real(x.type(), -2), ir::children(x)[0]);
        return quotient(ir::real(x.type(), 2), sum(y, exponential(power)));
      }
    }
    if (is_finite && ir::same(a, negated(b)) && !has_infinite_literal(a))
      return ir::real(a.type(), 0);
    return ir::same(a, b) ? product(a, ir::real(a.type(), 2)) : a + b;
  }

  Expr product(const Expr& a, const Expr& b) const {
    for (const auto& [x, y] : {std::pair(a, b), std::pair(b, a)}) {
      if (is_negated(y)) return negated(product(x, negated(y)));
      if (is_number(y, 1)) return x;
      if (is_finite && is_zero(y) && !has_infinite_literal(x)) return y;
    }
    return a * b;
  }

  Expr quotient(const Expr& a, const Expr& b) const {
    const ir::Type type = a.type();
    if (const auto* number = b.as<ir::Real>(); number != nullptr && std::isnormal(number->value)) {
      const double inverse = 1 / number->value;
      int exponent = 0;
      const bool is_exact = std::abs(std::frexp(number->value, &exponent)) == 0.5;
      const int widest = type == ir::Type::F32 ? 120 : 1000;
      if ((is_exact || is_approximate) && std::abs(exponent) < widest)
        return product(a, ir::number(type, inverse));
    }
    return is_approximate ? product(a, ir::real(type, 1) / b) : a / b;
  }

  Expr exponential(const Expr& power) const {
    if (const ir::Op* terms = is_approximate ? ir::as_op(power, OpKind::Add) : nullptr)
      return product(exponential(terms->operands[0]), exponential(terms->operands[1]));
    if (is_approximate && ir::as_op(power, OpKind::Neg) != nullptr)
      return quotient(ir::real(power.type(), 1), exponential(negated(power)));
    return ir::op(OpKind::Exp, {power});
  }

  Expr spell(const Expr& expr) const {
    const auto* operation = expr.as<ir::Op>();
    if (operation == nullptr) return expr;
    const Expr& a = operation->operands.front();
    const Expr& b = operation->operands.back();
    if (operation->kind == OpKind::Gt) return b < a;
    if (operation->kind == OpKind::Ge) return b <= a;
    if (operation->kind == OpKind::Select) {
      const ir::Op* opposite = ir::as_op(a, OpKind::Not);
      return with_extreme(opposite != nullptr
                              ? ir::select(opposite->operands[0], b, operation->operands[1])
                              : expr);
    }
    if (!ir::is_float(expr.type())) return expr;
    switch (operation->kind) {
      case OpKind::Neg: return negated(a);
      case OpKind::Add: return sum(a, b);
      case OpKind::Sub: return sum(a, negated(b));
      case OpKind::Mul: return product(a, b);
      case OpKind::Div: return quotient(a, b);
      case OpKind::Exp: return exponential(a);
      default: return expr;
    }
  }
};

}  // namespace

Expr plain_value(const Expr& value, const std::vector<ir::OptIn>& allowed) {
  const Speller speller{std::ranges::count(allowed, ir::OptIn::Finite) > 0,
                        std::ranges::count(allowed, ir::OptIn::Approximate) > 0};
  return ir::transform(value, [&](const Expr& part) { return speller.spell(part); });
}

}  // namespace lw::checker
