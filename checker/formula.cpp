#include "checker/formula.h"

#include "ir/interval.h"

namespace lw::checker {
namespace {

using ir::Expr;
using ir::OpKind;

Linear number(ir::Wide value) { return {{}, value}; }

/// a - b - margin >= 0
Constraint at_least(Linear a, const Linear& b, int margin = 0) {
  a.add(b, -1).offset -= margin;
  return {std::move(a)};
}

Constraint equal(Linear a, const Linear& b) { return {std::move(a.add(b, -1)), true}; }

OpKind opposite(OpKind comparison) {
  switch (comparison) {
    case OpKind::Lt: return OpKind::Ge;
    case OpKind::Le: return OpKind::Gt;
    case OpKind::Gt: return OpKind::Le;
    case OpKind::Ge: return OpKind::Lt;
    case OpKind::Eq: return OpKind::Ne;
    default: return OpKind::Eq;
  }
}

}  // namespace

void Linearizer::add(const Expr& condition, bool wanted, Formula& into) {
  const auto* operation = condition.as<ir::Op>();
  const OpKind kind = operation != nullptr ? operation->kind : OpKind::Cast;
  if (kind == OpKind::Not) {
    add(operation->operands[0], !wanted, into);
  } else if (kind == OpKind::And || kind == OpKind::Or) {
    const bool needs_both = (kind == OpKind::And) == wanted;
    std::vector<Formula> either(needs_both ? 0 : 2);
    for (std::size_t i = 0; i < 2; ++i)
      add(operation->operands[i], wanted, needs_both ? into : either[i]);
    if (!needs_both) into.choices.push_back(std::move(either));
  } else if (ir::is_comparison(kind) && ir::is_integer(operation->operands[0].type())) {
    add_comparison(wanted ? kind : opposite(kind), operation->operands[0], operation->operands[1],
                   into);
  } else {
    const auto known = ir::constant(condition);
    Constraint truth = equal(known ? number(*known) : unknown(condition), number(wanted ? 1 : 0));
    into.constraints.push_back(std::move(truth));
  }
}

void Linearizer::add_comparison(OpKind kind, const Expr& a, const Expr& b, Formula& into) {
  if (kind == OpKind::Eq) {
    const Linear left = value(a);
    Constraint both = equal(left, value(b));
    into.constraints.push_back(std::move(both));
  } else if (kind == OpKind::Ne) {
    std::vector<Formula> either(2);
    add_at_most(a, b, 1, either[0]);
    add_at_most(b, a, 1, either[1]);
    into.choices.push_back(std::move(either));
  } else {
    const bool ascends = kind == OpKind::Lt || kind == OpKind::Le;
    add_at_most(ascends ? a : b, ascends ? b : a, kind == OpKind::Lt || kind == OpKind::Gt ? 1 : 0,
                into);
  }
}

void Linearizer::add_at_most(const Expr& a, const Expr& b, int margin, Formula& into) {
  // Loop bounds have these two forms, which need no case split.
  if (const ir::Op* least = ir::as_op(b, OpKind::Min)) {
    for (const Expr& bound : least->operands) add_at_most(a, bound, margin, into);
  } else if (const ir::Op* greatest = ir::as_op(a, OpKind::Max)) {
    for (const Expr& bound : greatest->operands) add_at_most(bound, b, margin, into);
  } else {
    const Linear right = value(b);
    Constraint ordered = at_least(right, value(a), margin);
    into.constraints.push_back(std::move(ordered));
  }
}

Linear Linearizer::value(const Expr& expr) {
  if (expr.as<ir::Int>() != nullptr) return number(ir::interval(expr).low);
  const auto* operation = expr.as<ir::Op>();
  return operation != nullptr && ir::is_integer(expr.type()) ? operation_value(expr, *operation)
                                                             : unknown(expr);
}

Linear Linearizer::operation_value(const Expr& expr, const ir::Op& operation) {
  const std::vector<Expr>& operands = operation.operands;
  if (operation.kind <= OpKind::Mul && ir::is_unsigned(expr.type())) return unknown(expr);
  switch (operation.kind) {
    case OpKind::Neg: return Linear().add(value(operands[0]), -1);
    case OpKind::Add:
    case OpKind::Sub: {
      Linear sum = value(operands[0]);
      sum.add(value(operands[1]), operation.kind == OpKind::Add ? 1 : -1);
      return sum;
    }
    case OpKind::Mul:
      for (std::size_t i = 0; i < 2; ++i) {
        if (const auto factor = ir::constant(operands[i]))
          return Linear().add(value(operands[1 - i]), *factor);
      }
      return product(expr, operation);
    case OpKind::Div:
    case OpKind::Rem: {
      const std::int64_t divisor = ir::constant(operands[1]).value_or(0);
      if (divisor <= 0) break;
      const Linear whole = quotient(operands[0], divisor);
      return operation.kind == OpKind::Div ? whole : value(operands[0]).add(whole, -divisor);
    }
    case OpKind::Min:
    case OpKind::Max:
    case OpKind::Select: return chosen(expr, operation);
    case OpKind::Narrow: return value(operands[0]);
    case OpKind::Cast:
      if (ir::is_float(operands[0].type())) break;
      if (expr.type() == ir::Type::Index || ir::interval(operands[0]).fits(expr.type()))
        return value(operands[0]);
      break;
    default: break;
  }
  return unknown(expr);
}

Linear Linearizer::quotient(const Expr& dividend, std::int64_t divisor) {
  auto [whole, is_new] = atom(dividend / ir::integer(dividend.type(), divisor));
  if (!is_new) return whole;
  const Linear total = value(dividend);
  const Linear rest = Linear(total).add(whole, -divisor);
  formula_.constraints.push_back(at_least(number(divisor - 1), rest));
  formula_.constraints.push_back(at_least(rest, number(1 - divisor)));
  // Truncation: the remainder has the dividend's sign.
  formula_.choices.push_back({{{at_least(total, {}), at_least(rest, {})}},
                              {{at_least({}, total, 1), at_least({}, rest)}}});
  return whole;
}

Linear Linearizer::chosen(const Expr& expr, const ir::Op& operation) {
  auto [result, is_new] = atom(expr);
  if (!is_new) return result;
  std::vector<Formula> either(2);
  for (std::size_t i = 0; i < 2; ++i) {
    const Linear option = value(operation.operands[operation.operands.size() - 2 + i]);
    either[i].constraints.push_back(equal(result, option));
    if (operation.kind == OpKind::Min) formula_.constraints.push_back(at_least(option, result));
    if (operation.kind == OpKind::Max) formula_.constraints.push_back(at_least(result, option));
    if (operation.kind == OpKind::Select) add(operation.operands[0], i == 0, either[i]);
  }
  formula_.choices.push_back(std::move(either));
  return result;
}

Linear Linearizer::product(const Expr& expr, const ir::Op& operation) {
  auto [result, is_new] = atom(expr);
  if (!is_new) return result;
  Linear left = value(operation.operands[0]);
  Linear right = value(operation.operands[1]);
  products_.push_back({result, std::move(left), std::move(right)});
  return result;
}

Linear Linearizer::unknown(const Expr& expr) {
  auto [result, is_new] = atom(expr);
  is_exact_ = is_exact_ && expr.as<ir::Var>() != nullptr;
  if (is_new && expr.type() != ir::Type::Index) {
    const ir::Interval range =
        ir::as_op(expr, OpKind::BitAnd) != nullptr
            ? ir::interval(expr)
            : ir::Interval{ir::lowest(expr.type()), ir::highest(expr.type())};
    formula_.constraints.push_back(at_least(result, number(range.low)));
    formula_.constraints.push_back(at_least(number(range.high), result));
  }
  return result;
}

std::pair<Linear, bool> Linearizer::atom(const Expr& expr) {
  for (std::size_t v = 0; v < atoms_.size(); ++v) {
    if (ir::same(atoms_[v], expr)) return {Linear::variable(v), false};
  }
  atoms_.push_back(expr);
  return {Linear::variable(atoms_.size() - 1), true};
}

}  // namespace lw::checker
