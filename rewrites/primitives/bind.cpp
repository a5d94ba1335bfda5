#include <fmt/core.h>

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
  rw.replace(
      site,
      {alloc, definition,
       ir::with_node(stmt, ir::Assign{assign->buffer, assign->index, use_local(assign->value)})});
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
      .returns("the local's declaration and its assignment");
}

}  // namespace lw::rewrites
