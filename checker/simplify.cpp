#include "checker/simplify.h"

#include "ir/index_form.h"
#include "ir/polynomial.h"
#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::checker {
namespace {

using ir::Expr;
using ir::OpKind;

bool is_decidable(const Expr& expr) {
  const auto* operation = expr.as<ir::Op>();
  if (operation == nullptr || operation->operands[0].type() != ir::Type::Index) return false;
  return ir::is_comparison(operation->kind) ||
         (operation->kind >= OpKind::Div && operation->kind <= OpKind::Max);
}

/// Cancels a factor that the divisor shares with the leading terms: if 0 <= b < 8, then
/// (8 * a + b) / 16 is a / 2, and (8 * a + b) % 16 is 8 * (a % 2) + b. Null if there is none.
Expr cancel_factor(const Context& context, bool is_quotient, const ir::Polynomial& dividend,
                   std::int64_t divisor) {
  for (const ir::Term& term : dividend.terms()) {
    const std::int64_t factor = term.coefficient;
    if (factor <= 1 || factor >= divisor || divisor % factor != 0) continue;
    const auto [multiple, left_over] = dividend.divide(ir::Polynomial(Expr(factor)));
    const Expr a = multiple.expr();
    const Expr b = left_over.expr();
    if (!context.surely(ir::all_of({a >= 0, b >= 0, b < factor}))) continue;
    return is_quotient ? a / (divisor / factor) : a % (divisor / factor) * factor + b;
  }
  return {};
}

/// Takes the multiples of the divisor out of a division: (8 * a + b) / 8 is a if 0 <= b < 8.
Expr settle_division(const Context& context, const Expr& expr, const ir::Op& division) {
  const Expr& divisor = division.operands[1];
  const std::int64_t by = ir::constant(divisor).value_or(0);
  if (by <= 0) return expr;
  const bool is_quotient = division.kind == OpKind::Div;
  const auto [multiple, left_over] =
      ir::Polynomial(division.operands[0]).divide(ir::Polynomial(divisor));
  const bool separates = !multiple.constant() &&
                         context.surely(ir::all_of({multiple.expr() >= 0, left_over.expr() >= 0}));
  const Expr whole = separates ? multiple.expr() : Expr(0);
  const Expr rest = separates ? left_over.expr() : division.operands[0];
  if (const auto carry = context.only_value(rest / divisor))
    return is_quotient ? whole + *carry : rest - divisor * *carry;
  Expr part = cancel_factor(context, is_quotient, ir::Polynomial(rest), by);
  if (!part) part = ir::op(division.kind, {rest, divisor});
  return is_quotient ? whole + part : part;
}

void gather(const Expr& expr, OpKind kind, std::vector<Expr>& operands) {
  if (ir::as_op(expr, kind) == nullptr) return operands.push_back(expr);
  for (const Expr& part : ir::children(expr)) gather(part, kind, operands);
}

/// Of a minimum (or maximum) of three or more, drops an operand that the last one always beats.
Expr without_loser(const Context& context, const Expr& expr, OpKind kind) {
  std::vector<Expr> operands;
  gather(expr, kind, operands);
  if (operands.size() < 3) return expr;
  Expr last = operands.back();
  operands.pop_back();
  const auto loses = [&](const Expr& other) {
    return context.surely(kind == OpKind::Min ? last <= other : last >= other);
  };
  if (std::erase_if(operands, loses) == 0) return expr;
  for (auto other = operands.rbegin(); other != operands.rend(); ++other)
    last = ir::op(kind, {*other, last});
  return last;
}

Expr settle(const Context& context, const Expr& expr) {
  if (!is_decidable(expr)) return expr;
  const ir::Op& operation = *expr.as<ir::Op>();
  const Expr& a = operation.operands[0];
  const Expr& b = operation.operands[1];
  if (ir::is_comparison(operation.kind)) {
    if (context.surely(expr)) return ir::boolean(true);
    return context.surely(ir::negation(expr)) ? ir::boolean(false) : expr;
  }
  if (operation.kind == OpKind::Div || operation.kind == OpKind::Rem)
    return settle_division(context, expr, operation);
  const bool is_min = operation.kind == OpKind::Min;
  if (context.surely(is_min ? a <= b : a >= b)) return a;
  return context.surely(is_min ? b <= a : b >= a) ? b
                                                  : without_loser(context, expr, operation.kind);
}

/// A remainder of counters and parameters that is used as an `int`, as in `float(x % 2)`.
bool is_int_remainder(const Expr& expr) {
  return expr.type() == ir::Type::I32 && ir::as_op(expr, OpKind::Rem) != nullptr &&
         ir::constant(ir::children(expr)[1]).value_or(0) > 0 && !ir::reads_memory(expr) &&
         ir::as_op(ir::children(expr)[0], OpKind::Narrow) != nullptr;
}

Expr settle_int_remainder(const Context& context, const Expr& expr) {
  const Expr exact = ir::simplify(ir::as_index(expr));
  const Expr settled = ir::simplify(settle(context, exact));
  return ir::same(settled, exact) ? expr : ir::narrow(expr.type(), settled);
}

/// A bound, as a constant if it has only one value.
Expr simplify_bound(const Context& context, const Expr& bound) {
  Expr simple = simplify(context, bound);
  const auto value = context.only_value(simple);
  return value && !ir::constant(simple) ? Expr(*value) : simple;
}

ir::Block simplify_stmt(const Context& context, const ir::Stmt& original) {
  const bool is_loop = ir::as<ir::For>(original) != nullptr;
  const ir::Stmt stmt = ir::map_expressions(original, [&](const Expr& expr) {
    return is_loop ? simplify_bound(context, expr) : simplify(context, expr);
  });
  if (const auto* loop = ir::as<ir::For>(stmt)) {
    if (context.surely(loop->upper <= loop->lower)) return {};
    ir::Block body = simplify(context.inside(ir::Enclosure{stmt}), loop->body);
    if (body.empty() && !loop->body.empty()) return {};
    return {body == loop->body ? stmt : ir::with_body(stmt, std::move(body))};
  }
  const auto* branch = ir::as<ir::If>(stmt);
  if (branch == nullptr) return {stmt};
  if (const auto known = ir::constant(branch->condition))
    return simplify(context, *known != 0 ? branch->then : branch->otherwise);
  // Each alternative may fail, and yet not all, as when they come from both arms of a `?:`.
  if (ir::as_op(branch->condition, OpKind::Or) != nullptr && !ir::can_trap(branch->condition) &&
      context.surely(branch->condition)) {
    return simplify(context, branch->then);
  }
  ir::If next{branch->condition, simplify(context.inside(ir::Enclosure{stmt, false}), branch->then),
              simplify(context.inside(ir::Enclosure{stmt, true}), branch->otherwise)};
  if (next.then.empty() && next.otherwise.empty()) return {};
  return {next.then == branch->then && next.otherwise == branch->otherwise
              ? stmt
              : ir::with_node(stmt, std::move(next))};
}

}  // namespace

Expr simplify(const Context& context, const Expr& expr) {
  Expr folded = ir::simplify(expr);
  const auto may_settle = [](const Expr& part) {
    return is_decidable(part) || is_int_remainder(part);
  };
  if (!ir::contains(folded, may_settle)) return folded;
  const Expr settled = ir::transform(folded, [&](const Expr& part) {
    if (is_int_remainder(part)) return settle_int_remainder(context, part);
    return is_decidable(part) ? settle(context, ir::simplify(part)) : part;
  });
  return ir::simplify(settled);
}

ir::Block simplify(const Context& context, const ir::Block& block) {
  ir::Block result;
  for (const ir::Stmt& stmt : block) {
    for (ir::Stmt& simple : simplify_stmt(context, stmt)) result.push_back(std::move(simple));
  }
  return result;
}

}  // namespace lw::checker
