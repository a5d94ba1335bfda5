#include "ir/traverse.h"

#include <algorithm>

#include "ir/target.h"
#include "support/overloaded.h"

namespace lw::ir {
namespace {

/// Null if `change` leaves every expression as it is.
std::optional<std::vector<Expr>> changed(const std::vector<Expr>& exprs, const ExprMap& change) {
  std::optional<std::vector<Expr>> result;
  for (std::size_t i = 0; i < exprs.size(); ++i) {
    Expr next = change(exprs[i]);
    if (next.get() == exprs[i].get()) continue;
    if (!result) result = exprs;
    (*result)[i] = std::move(next);
  }
  return result;
}

bool is_safe_divisor(const Expr& divisor) {
  if (const Op* greatest = as_op(divisor, OpKind::Max); greatest && divisor.type() == Type::Index) {
    return std::ranges::any_of(greatest->operands,
                               [](const Expr& least) { return constant(least).value_or(0) > 0; });
  }
  const auto value = constant(divisor);
  return value && *value != 0 && *value != -1;
}

bool traps_itself(const Expr& expr) {
  if (expr.as<Load>() != nullptr) return true;
  const auto* operation = expr.as<Op>();
  if (operation == nullptr || is_float(expr.type())) return false;
  switch (operation->kind) {
    case OpKind::Neg:
    case OpKind::Add:
    case OpKind::Sub:
    case OpKind::Mul:
    case OpKind::Abs: return is_signed(expr.type());
    case OpKind::Div:
    case OpKind::Rem: return !is_safe_divisor(operation->operands[1]);
    case OpKind::Shl:
    case OpKind::Shr: {
      const std::int64_t count = constant(operation->operands[1]).value_or(-1);
      const bool may_overflow = operation->kind == OpKind::Shl && is_signed(expr.type());
      return may_overflow || count < 0 || count >= std::int64_t{8} * bytes(expr.type());
    }
    case OpKind::Cast: return is_float(operation->operands[0].type()) && expr.type() != Type::Bool;
    case OpKind::Narrow: return true;
    default: return false;
  }
}

}  // namespace

const std::vector<Expr>& children(const Expr& expr) {
  static const std::vector<Expr> none;
  if (const auto* operation = expr.as<Op>()) return operation->operands;
  if (const auto* element = expr.as<Load>()) return element->index;
  return none;
}

Expr map_children(const Expr& expr, const ExprMap& change) {
  auto next = changed(children(expr), change);
  if (!next) return expr;
  if (const auto* element = expr.as<Load>()) return load(element->buffer, std::move(*next));
  return with_operands(expr, std::move(*next));
}

Expr transform(const Expr& expr, const ExprMap& change) {
  return change(map_children(expr, [&](const Expr& child) { return transform(child, change); }));
}

bool contains(const Expr& expr, const std::function<bool(const Expr&)>& test) {
  return test(expr) || std::ranges::any_of(children(expr), [&](const Expr& child) {
           return contains(child, test);
         });
}

bool mentions(const Expr& expr, const Sym& symbol) {
  if (const auto* scalar = expr.as<Var>()) return scalar->symbol == symbol;
  if (const auto* element = expr.as<Load>(); element && element->buffer == symbol) return true;
  for (const Expr& child : children(expr)) {
    if (mentions(child, symbol)) return true;
  }
  return false;
}

bool reads_memory(const Expr& expr) {
  return contains(expr, [](const Expr& part) { return part.as<Load>() != nullptr; });
}

bool is_invariant(const Expr& expr) {
  return !contains(expr, [](const Expr& part) {
    if (const auto* scalar = part.as<Var>()) return scalar->symbol->role != Role::Parameter;
    return part.as<Load>() != nullptr || part.as<Unspecified>() != nullptr;
  });
}

bool can_trap(const Expr& expr) { return contains(expr, traps_itself); }

std::vector<Expr> expressions(const Stmt& stmt) {
  using Exprs = std::vector<Expr>;
  return std::visit(
      Overloaded{
          [](const For& loop) { return Exprs{loop.lower, loop.upper}; },
          [](const If& branch) { return Exprs{branch.condition}; },
          [](const Assign& assign) {
            return Exprs{load(assign.buffer, assign.index), assign.value};
          },
          [](const Alloc&) { return Exprs{}; },
          [](const Call& call) { return call.arguments; },
          [](const Return& result) { return result.value ? Exprs{result.value} : Exprs{}; },
          [](const Opaque&) { return Exprs{}; },
      },
      stmt->node);
}

Stmt map_expressions(const Stmt& stmt, const ExprMap& change) {
  const auto result = changed(expressions(stmt), change);
  if (!result) return stmt;
  const std::vector<Expr>& next = *result;
  StmtKind node = stmt->node;
  std::visit(Overloaded{
                 [&](For& loop) {
                   loop.lower = next[0];
                   loop.upper = next[1];
                 },
                 [&](If& branch) { branch.condition = next[0]; },
                 [&](Assign& assign) {
                   const Load& target = std::get<Load>(next[0]->node);
                   assign = {target.buffer, target.index, next[1], assign.is_atomic};
                 },
                 [](Alloc&) {},
                 [&](Call& call) { call.arguments = next; },
                 [&](Return& returned) { returned.value = next[0]; },
                 [](Opaque&) {},
             },
             node);
  return with_node(stmt, std::move(node));
}

std::vector<const Block*> blocks(const Stmt& stmt) {
  if (const auto* loop = as<For>(stmt)) return {&loop->body};
  if (const auto* branch = as<If>(stmt)) return {&branch->then, &branch->otherwise};
  return {};
}

Stmt map_blocks(const Stmt& stmt, const std::function<Block(const Block&)>& change) {
  if (const auto* loop = as<For>(stmt)) {
    Block body = change(loop->body);
    return body == loop->body ? stmt : with_body(stmt, std::move(body));
  }
  const auto* branch = as<If>(stmt);
  if (branch == nullptr) return stmt;
  If next{branch->condition, change(branch->then), change(branch->otherwise)};
  if (next.then == branch->then && next.otherwise == branch->otherwise) return stmt;
  return with_node(stmt, std::move(next));
}

void walk(const Block& block, const std::function<void(const Stmt&)>& visit) {
  for (const Stmt& stmt : block) {
    visit(stmt);
    if (const auto* loop = as<For>(stmt)) walk(loop->body, visit);
    if (const auto* branch = as<If>(stmt)) {
      walk(branch->then, visit);
      walk(branch->otherwise, visit);
    }
  }
}

Block transform_stmts(const Block& block, const std::function<Stmt(const Stmt&)>& change) {
  Block result;
  result.reserve(block.size());
  for (const Stmt& stmt : block) {
    result.push_back(change(
        map_blocks(stmt, [&](const Block& inner) { return transform_stmts(inner, change); })));
  }
  return result;
}

Block transform(const Block& block, const ExprMap& change) {
  return transform_stmts(block, [&](const Stmt& stmt) {
    return map_expressions(stmt, [&](const Expr& expr) { return transform(expr, change); });
  });
}

bool mentions(const Block& block, const Sym& symbol) {
  bool found = false;
  walk(block, [&](const Stmt& stmt) {
    if (found) return;
    for (const Expr& expr : expressions(stmt)) found = found || mentions(expr, symbol);
  });
  return found;
}

std::vector<Sym> written_buffers(const Block& block) {
  std::vector<Sym> written;
  const auto add = [&](const Sym& buffer) {
    if (std::ranges::count(written, buffer) == 0) written.push_back(buffer);
  };
  walk(block, [&](const Stmt& stmt) {
    if (const auto* assign = as<Assign>(stmt)) add(assign->buffer);
    if (const auto* call = as<Call>(stmt)) {
      const std::vector<Sym> outputs = written_buffers(call->instruction->body);
      for (std::size_t i = 0; i < call->arguments.size(); ++i) {
        if (std::ranges::count(outputs, call->instruction->parameters[i]) > 0)
          add(call->arguments[i].as<Load>()->buffer);
      }
    }
  });
  return written;
}

std::size_t count_statements(const Block& block) {
  std::size_t count = 0;
  walk(block, [&](const Stmt&) { ++count; });
  return count;
}

namespace {

ExprMap substituting(const Substitution& values) {
  return [&values](const Expr& expr) {
    if (const auto* scalar = expr.as<Var>()) {
      for (const auto& [symbol, value] : values) {
        if (symbol == scalar->symbol) return value;
      }
    }
    return expr;
  };
}

}  // namespace

Expr substitute(const Expr& expr, const Substitution& values) {
  return transform(expr, substituting(values));
}

Block substitute(const Block& block, const Substitution& values) {
  return transform(block, substituting(values));
}

Block redirect(const Block& block, const Sym& from, const Sym& to, const IndexMap& change) {
  const Block accessed = transform(block, [&](const Expr& expr) {
    const auto* element = expr.as<Load>();
    return element != nullptr && element->buffer == from ? load(to, change(element->index)) : expr;
  });
  return transform_stmts(accessed, [&](const Stmt& stmt) {
    const auto* alloc = as<Alloc>(stmt);
    return alloc != nullptr && alloc->buffer == from ? with_node(stmt, Alloc{to}) : stmt;
  });
}

}  // namespace lw::ir
