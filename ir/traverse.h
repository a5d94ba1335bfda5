// Walking and rebuilding expressions and statements. Unchanged parts stay shared.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "ir/stmt.h"

namespace lw::ir {

using ExprMap = std::function<Expr(const Expr&)>;

/// Subscripts or operands.
const std::vector<Expr>& children(const Expr& expr);
Expr map_children(const Expr& expr, const ExprMap& change);
/// Applies `change` to every node, children first.
Expr transform(const Expr& expr, const ExprMap& change);
/// Whether `test` holds for the expression or any part of it.
bool contains(const Expr& expr, const std::function<bool(const Expr&)>& test);
bool mentions(const Expr& expr, const Sym& symbol);
bool reads_memory(const Expr& expr);
/// Whether it is built from constants and parameters alone.
bool is_invariant(const Expr& expr);
/// Whether evaluating it could be undefined: a load, signed overflow, a division by zero.
bool can_trap(const Expr& expr);

/// The statement's own expressions, without those of nested statements. An assignment gives its
/// target as a `Load`, then its value.
std::vector<Expr> expressions(const Stmt& stmt);
/// Applies `change` to each of `expressions(stmt)`. A `Load` that is written must stay a `Load`.
Stmt map_expressions(const Stmt& stmt, const ExprMap& change);
/// A loop's body, or an if's two branches.
std::vector<const Block*> blocks(const Stmt& stmt);
Stmt map_blocks(const Stmt& stmt, const std::function<Block(const Block&)>& change);

/// Visits every statement in source order, parents first.
void walk(const Block& block, const std::function<void(const Stmt&)>& visit);
/// Applies `change` to every statement, children first.
Block transform_stmts(const Block& block, const std::function<Stmt(const Stmt&)>& change);
/// Applies `change` to every node of every expression, assignment targets included.
Block transform(const Block& block, const ExprMap& change);
bool mentions(const Block& block, const Sym& symbol);
/// Each buffer that is assigned or is an instruction's output, once, in source order.
std::vector<Sym> written_buffers(const Block& block);
std::size_t count_statements(const Block& block);

/// Values for parameters and counters, all put in at once.
using Substitution = std::vector<std::pair<Sym, Expr>>;
Expr substitute(const Expr& expr, const Substitution& values);
Block substitute(const Block& block, const Substitution& values);

using IndexMap = std::function<std::vector<Expr>(const std::vector<Expr>&)>;
/// Turns each access `from[index]` into `to[change(index)]`, and the `Alloc` of `from` with them.
Block redirect(const Block& block, const Sym& from, const Sym& to, const IndexMap& change);

}  // namespace lw::ir
