#include "ir/expr.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/scalar.h"
#include "support/diagnostic.h"
#include "support/overloaded.h"

namespace lw::ir {
namespace {

template <class Node>
Expr make(Type type, Node node) {
  return Expr(std::make_shared<const ExprNode>(ExprNode{type, std::move(node)}));
}

Expr chain(OpKind kind, const std::vector<Expr>& conditions) {
  if (conditions.empty()) return boolean(kind == OpKind::And);
  Expr joined = conditions.front();
  for (std::size_t i = 1; i < conditions.size(); ++i) joined = op(kind, {joined, conditions[i]});
  return joined;
}

}  // namespace

Expr::Expr(std::int64_t value) : Expr(integer(Type::Index, value)) {}

Sym make_symbol(Symbol symbol) { return std::make_shared<const Symbol>(std::move(symbol)); }

Sym make_counter(std::string name) {
  return make_symbol({.name = std::move(name), .role = Role::Counter});
}

Expr integer(Type type, std::int64_t value) { return make(type, Int{value}); }
Expr boolean(bool value) { return integer(Type::Bool, value ? 1 : 0); }
Expr real(Type type, double value) { return make(type, Real{value}); }
Expr var(const Sym& symbol) { return make(symbol->type, Var{symbol}); }
Expr unspecified(Type type) { return make(type, Unspecified{}); }

Expr number(Type type, double value) {
  if (is_float(type)) return real(type, rounded(value, type));
  const auto whole = static_cast<std::int64_t>(std::abs(value) <= 0x1p53 ? value : 0);
  if (static_cast<double>(whole) != value || whole < lowest(type) || whole > highest(type)) {
    fail(Problem::BadInput, fmt::format("{} is not a value of type {}", value, name(type)));
  }
  return integer(type, whole);
}

Expr load(const Sym& buffer, std::vector<Expr> index) {
  return make(buffer->type, Load{buffer, std::move(index)});
}

Expr op(OpKind kind, std::vector<Expr> operands) {
  const Type type =
      is_comparison(kind) ? Type::Bool : operands.at(kind == OpKind::Select ? 1 : 0).type();
  return make(type, Op{kind, std::move(operands)});
}

Expr cast(Type type, const Expr& value) {
  return value.type() == type ? value : make(type, Op{OpKind::Cast, {value}});
}

Expr narrow(Type type, const Expr& index) {
  return type == Type::Index ? index : make(type, Op{OpKind::Narrow, {index}});
}

Expr bitcast(Type type, const Expr& value) {
  return value.type() == type ? value : make(type, Op{OpKind::Bitcast, {value}});
}

Expr with_operands(const Expr& operation, std::vector<Expr> operands) {
  return make(operation.type(), Op{operation.as<Op>()->kind, std::move(operands)});
}

Expr operator+(const Expr& a, const Expr& b) { return op(OpKind::Add, {a, b}); }
Expr operator-(const Expr& a, const Expr& b) { return op(OpKind::Sub, {a, b}); }
Expr operator*(const Expr& a, const Expr& b) { return op(OpKind::Mul, {a, b}); }
Expr operator/(const Expr& a, const Expr& b) { return op(OpKind::Div, {a, b}); }
Expr operator%(const Expr& a, const Expr& b) { return op(OpKind::Rem, {a, b}); }
Expr operator<(const Expr& a, const Expr& b) { return op(OpKind::Lt, {a, b}); }
Expr operator<=(const Expr& a, const Expr& b) { return op(OpKind::Le, {a, b}); }
Expr operator>(const Expr& a, const Expr& b) { return op(OpKind::Gt, {a, b}); }
Expr operator>=(const Expr& a, const Expr& b) { return op(OpKind::Ge, {a, b}); }
Expr eq(const Expr& a, const Expr& b) { return op(OpKind::Eq, {a, b}); }
Expr ne(const Expr& a, const Expr& b) { return op(OpKind::Ne, {a, b}); }
Expr min(const Expr& a, const Expr& b) { return op(OpKind::Min, {a, b}); }
Expr max(const Expr& a, const Expr& b) { return op(OpKind::Max, {a, b}); }
Expr negation(const Expr& condition) { return op(OpKind::Not, {condition}); }
Expr all_of(const std::vector<Expr>& conditions) { return chain(OpKind::And, conditions); }
Expr any_of(const std::vector<Expr>& conditions) { return chain(OpKind::Or, conditions); }

Expr select(const Expr& condition, const Expr& then, const Expr& otherwise) {
  return op(OpKind::Select, {condition, then, otherwise});
}

std::optional<std::int64_t> constant(const Expr& expr) {
  const auto* number = expr.as<Int>();
  if (number == nullptr || (expr.type() == Type::U64 && number->value < 0)) return std::nullopt;
  return number->value;
}

const Op* as_op(const Expr& expr, OpKind kind) {
  const auto* operation = expr.as<Op>();
  return operation != nullptr && operation->kind == kind ? operation : nullptr;
}

bool is_comparison(OpKind kind) { return kind >= OpKind::Lt && kind <= OpKind::Ne; }

bool is_lazy(const Expr& expr) {
  const auto* operation = expr.as<Op>();
  return operation != nullptr && operation->kind >= OpKind::And &&
         operation->kind <= OpKind::Select;
}

bool same(const Expr& a, const Expr& b) {
  if (a.get() == b.get()) return true;
  if (!a || !b || a.type() != b.type() || a->node.index() != b->node.index()) return false;
  return std::visit(
      Overloaded{
          [&](const Int& x) { return x.value == b.as<Int>()->value; },
          [&](const Real& x) {
            return std::bit_cast<std::uint64_t>(x.value) ==
                   std::bit_cast<std::uint64_t>(b.as<Real>()->value);
          },
          [&](const Var& x) { return x.symbol == b.as<Var>()->symbol; },
          [&](const Load& x) {
            return x.buffer == b.as<Load>()->buffer && same(x.index, b.as<Load>()->index);
          },
          [&](const Op& x) {
            return x.kind == b.as<Op>()->kind && same(x.operands, b.as<Op>()->operands);
          },
          [](const Unspecified&) { return false; },
      },
      a->node);
}

bool same(const std::vector<Expr>& a, const std::vector<Expr>& b) {
  return std::ranges::equal(a, b, [](const Expr& x, const Expr& y) { return same(x, y); });
}

std::vector<Expr> conjuncts(const Expr& condition) {
  const Op* both = as_op(condition, OpKind::And);
  if (both == nullptr) return {condition};
  std::vector<Expr> parts = conjuncts(both->operands[0]);
  for (const Expr& part : conjuncts(both->operands[1])) parts.push_back(part);
  return parts;
}

}  // namespace lw::ir
