// The machine's expressions.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "checker/equiv/machine.h"
#include "ir/math_function.h"
#include "ir/print.h"
#include "ir/scalar.h"

namespace lw::checker::equiv {

using ir::Expr;

std::string Fault::describe() const {
  if (reason != nullptr) return *reason;
  switch (kind) {
    case Kind::Arithmetic: return fmt::format("'{}' is undefined", ir::to_string(cause));
    case Kind::Bounds: return fmt::format("'{}' lies outside its array", ir::to_string(cause));
    case Kind::Uninitialised:
      return fmt::format("'{}' is read before it is set", ir::to_string(cause));
    case Kind::Misread: break;
  }
  return *reason;
}

void Machine::fault(Fault::Kind kind, Term when, const Expr& cause) {
  when = terms_->both(guard_, when);
  if (!when->is(0)) faults.push_back({kind, when, current_, cause});
}

Term Machine::value(const Expr& expr) {
  if (const auto* operation = expr.as<ir::Op>()) return operate(expr, *operation);
  if (expr.as<ir::Load>() != nullptr) return load(expr);
  if (const auto* scalar = expr.as<ir::Var>()) return scalars_.at(scalar->symbol.get());
  if (expr.as<ir::Int>() != nullptr) return terms_->number(ir::literal(expr).integer);
  if (const auto* number = expr.as<ir::Real>())
    return terms_->constant(expr.type(), real_bits(number->value, expr.type()));
  return entry_->contents ? terms_->constant(expr.type(), 0)
                          : terms_->unknown(expr.type(), Width::of(expr.type()).range());
}

Term Machine::value_if(Term condition, const Expr& expr) {
  const Term outer = std::exchange(guard_, terms_->both(guard_, condition));
  const Term found = value(expr);
  guard_ = outer;
  return found;
}

Term Machine::operate(const Expr& expr, const ir::Op& operation) {
  const auto& [kind, operands] = operation;
  const Term a = value(operands[0]);
  switch (kind) {
    case OpKind::Not: return terms_->negation(a);
    case OpKind::And: return a->is(0) ? a : terms_->both(a, value_if(a, operands[1]));
    case OpKind::Or:
      return a->is(1) ? a : terms_->either(a, value_if(terms_->negation(a), operands[1]));
    case OpKind::Select: {
      if (a->is_constant()) return value(operands[a->is(0) ? 2 : 1]);
      const Term then = value_if(a, operands[1]);
      return terms_->select(a, then, value_if(terms_->negation(a), operands[2]));
    }
    case OpKind::Bitcast: return terms_->bitcast(expr.type(), a);
    case OpKind::Cast:
    case OpKind::Narrow: return conversion(expr, kind, a);
    default: break;
  }
  const Term b = operands.size() > 1 ? value(operands[1]) : a;
  if (ir::is_comparison(kind)) return terms_->compare(kind, a, b);
  if (!a->is_float()) return integer_operation(expr, kind, a, b);
  std::vector<Term> values = {a, b};
  values.resize(operands.size());
  if (operands.size() > 2) values[2] = value(operands[2]);
  const Term outcome = terms_->real(kind, values);
  note_rounding(kind, values, outcome);
  return outcome;
}

Term Machine::integer_operation(const Expr& expr, OpKind kind, Term a, Term b) {
  const Type type = expr.type();
  const auto undefined_if = [&](Term condition) {
    fault(Fault::Kind::Arithmetic, condition, expr);
  };
  const auto is = [&](Term term, Wide number) {
    return terms_->compare(OpKind::Eq, term, terms_->number(number));
  };
  if (kind == OpKind::Div || kind == OpKind::Rem) {
    undefined_if(is(b, 0));
    if (ir::is_signed(type) && !is(b, -1)->is(0))
      undefined_if(terms_->both(is(b, -1), is(a, ir::lowest(type))));
  } else if (kind == OpKind::Shl || kind == OpKind::Shr) {
    undefined_if(terms_->negation(terms_->within(b, {0, 8 * ir::bytes(type) - 1})));
  } else if (ir::is_signed(type) && (kind == OpKind::Neg || kind == OpKind::Abs)) {
    undefined_if(is(a, ir::lowest(type)));
  } else if (ir::is_signed(type) && kind <= OpKind::Mul) {
    undefined_if(terms_->overflows(kind, type, a, b));
  }
  return terms_->integer(kind, type, a, b);
}

Term Machine::conversion(const Expr& expr, OpKind kind, Term a) {
  const Type to = expr.type();
  const ir::Interval range = Width::of(to).range();
  if (kind == OpKind::Narrow)
    fault(Fault::Kind::Arithmetic, terms_->negation(terms_->within(a, range)), expr);
  if (a->is_float() && ir::is_integer(to)) {
    const auto limit = [&](Wide bound) {
      return terms_->constant(a->type,
                              real_bits(ir::rounded(static_cast<double>(bound), a->type), a->type));
    };
    // Where the number below the least one cannot be told from it, nothing lies between them.
    const bool is_coarse =
        limit(range.low - 1) == limit(range.low) && !limit(range.low)->is_special;
    const Term is_above =
        terms_->compare(is_coarse ? OpKind::Le : OpKind::Lt, limit(range.low - 1), a);
    const Term fits = terms_->both(is_above, terms_->compare(OpKind::Lt, a, limit(range.high + 1)));
    fault(Fault::Kind::Arithmetic, terms_->negation(fits), expr);
  }
  const Term outcome = terms_->convert(to, a);
  if (outcome->is_float()) note_rounding(kind, {a}, outcome);
  return outcome;
}

void Machine::note_rounding(OpKind kind, const std::vector<Term>& operands, Term outcome) {
  if (!entry_->contents) return;
  const auto exact = [](Term term) {
    return term->is_float() ? real_value(term->value, term->type)
                            : static_cast<long double>(term->value);
  };
  const long double a = exact(operands.front());
  const long double b = exact(operands[operands.size() > 1 ? 1 : 0]);
  const long double found = exact(outcome);
  const auto is_sum = [&](long double x, long double y) {
    return found - x == y && found - y == x;
  };
  bool is_exact = !ir::is_inexact(kind);
  switch (kind) {
    case OpKind::Add: is_exact = is_sum(a, b); break;
    case OpKind::Sub: is_exact = is_sum(a, -b); break;
    case OpKind::Mul: is_exact = std::fma(a, b, -found) == 0; break;
    case OpKind::Div: is_exact = std::fma(found, b, -a) == 0; break;
    case OpKind::Sqrt: is_exact = std::fma(found, found, -a) == 0; break;
    case OpKind::Fma:
      is_exact = std::fma(a, b, -(a * b)) == 0 && is_sum(a * b, exact(operands[2]));
      break;
    case OpKind::Cast: is_exact = a == found; break;
    default: break;
  }
  has_rounded = has_rounded || !is_exact;
  has_left_finite =
      has_left_finite || (outcome->is_special && !std::ranges::any_of(operands, &Node::is_special));
}

}  // namespace lw::checker::equiv
