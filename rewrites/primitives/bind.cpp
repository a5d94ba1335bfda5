#include <fmt/core.h>

#include <algorithm>

#include "checker/dependence.h"
#include "ir/print.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"
#include "rewrites/tokens.h"

namespace lw::rewrites {
namespace {

using ir::Expr;

/// The first part of `expr` that matches, outermost first, and whether it is always evaluated.
std::pair<Expr, bool> find_part(const Expr& expr, const Tokens& pattern) {
  if (expr.type() != ir::Type::Index && matches(pattern, tokenize(ir::to_string(expr))))
    return {expr, true};
  const std::vector<Expr>& parts = ir::children(expr);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto [found, is_certain] = find_part(parts[i], pattern);
    if (found) return {found, is_certain && (i == 0 || !ir::is_lazy(expr))};
  }
  return {};
}

/// The statements after the site's, up to and with `last`.
ir::Block followers(const Rewrite& rw, const ir::Site& site, const ir::Stmt& last) {
  if (last == site.stmt()) return {};
  ir::Block block = site.after();
  const auto found = std::ranges::find(block, last);
  if (found == block.end()) rw.unsupported("this is not later in the same block", last);
  block.erase(found + 1, block.end());
  return block;
}

/// Applies `change` to what the statements compute. Targets and instructions' operands stay.
ir::Block map_values(const ir::Block& block, const ir::ExprMap& change) {
  return ir::transform_stmts(block, [&](const ir::Stmt& stmt) {
    if (ir::as<ir::Call>(stmt) != nullptr) return stmt;
    bool is_target = ir::as<ir::Assign>(stmt) != nullptr;
    return ir::map_expressions(stmt, [&](const Expr& expr) {
      return std::exchange(is_target, false) ? expr : change(expr);
    });
  });
}

List bind(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["statement"]);
  const ir::Stmt& stmt = site.stmt();
  const std::string pattern = args.text("expression");
  rw.intend(fmt::format("bind \"{}\"", pattern));
  const auto* assign = ir::as<ir::Assign>(stmt);
  if (assign == nullptr) rw.unsupported("this is not an assignment", stmt);
  const std::pair<Expr, bool> found = find_part(assign->value, tokenize(pattern));
  const Expr& value = found.first;
  if (!value)
    fail(Problem::BadInput,
         fmt::format("\"{}\" is no part of '{}'", pattern, ir::to_string(assign->value)));
  if (!found.second && ir::can_trap(value))
    rw.require(checker::refuted(
        {"trap", "it would be evaluated even where the condition skips it", stmt->origin.where}));

  const ir::Sym local = ir::make_symbol({.name = args.text("name", "t"),
                                         .role = ir::Role::Local,
                                         .type = value.type(),
                                         .where = stmt->origin.where,
                                         .is_scratch = true});
  const ir::ExprMap use_local = [&](const Expr& part) {
    return ir::same(part, value) ? ir::load(local, {}) : ir::map_children(part, use_local);
  };
  const ir::Stmt alloc = rw.make(ir::Alloc{local}, stmt);
  const ir::Stmt definition = rw.make(ir::Assign{local, {}, value}, stmt);
  ir::Block users = {stmt};
  if (args.has("last"))
    users = ir::concat(users, followers(rw, site, rw.site(args["last"]).stmt()));

  // An assignment stores after it reads, so the last one disturbs nothing.
  ir::Block between = users;
  if (ir::as<ir::Assign>(between.back()) != nullptr) between.pop_back();
  rw.require(checker::no_conflict(
      rw.context(site), {definition}, between,
      [](const auto&, const auto&) { return ir::boolean(true); },
      "an operand would change before the last use"));

  rw.replace(site, ir::concat({alloc, definition}, map_values(users, use_local)), users.size());
  return {handle(alloc), handle(definition)};
}

}  // namespace

Primitive bind_primitive() {
  return Primitive{"bind", bind,
                   "Compute part of an assignment's value into a new local, just before it."}
      .param("statement", Kind::Statement, "an assignment")
      .param("expression", Kind::Text,
             "a pattern such as `\"a[_] * _\"`; the first match is bound, wherever it occurs in "
             "the value")
      .option("name", Kind::Name, "of the local; `t` by default")
      .option("last", Kind::Statement,
              "a later statement of the same block; the local is used up to there")
      .returns("the local's declaration and its assignment");
}

}  // namespace lw::rewrites
