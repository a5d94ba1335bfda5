#include <fmt/core.h>

#include <algorithm>

#include "checker/dependence.h"
#include "rewrites/part.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

using ir::Expr;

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

/// `x = f(part)` as `x = part; x = f(x)`.
List bind_in_place(Rewrite& rw, const ir::Site& site, const Part& part, const std::string& buffer) {
  const ir::Stmt& stmt = site.stmt();
  const auto* assign = ir::as<ir::Assign>(stmt);
  if (assign == nullptr || assign->buffer->name != buffer)
    fail(Problem::BadInput, "'into' must name what the statement assigns");
  if (part.value.type() != assign->buffer->type || !part.guards.empty() || assign->is_atomic) {
    rw.unsupported(
        "the part must have the element's type and be under no condition, and the store may not be "
        "atomic",
        stmt);
  }
  // The second statement reads the new value only where it had the part.
  const ir::Stmt rest = with_part(stmt, part, ir::unspecified(part.value.type()));
  rw.require(checker::no_conflict(
      rw.context(site), {stmt}, {rest},
      [](const checker::Instance& a, const checker::Instance& b) {
        return ir::boolean(a.access().is_write && !b.access().is_write);
      },
      "the rest of the statement needs the element's old value"));
  const ir::Stmt first = rw.make(ir::Assign{assign->buffer, assign->index, part.value}, stmt);
  rw.replace(site, {first, with_part(stmt, part, ir::load(assign->buffer, assign->index))});
  return {{}, handle(first)};
}

List bind(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["statement"]);
  const ir::Stmt& stmt = site.stmt();
  const std::string pattern = args.text("expression");
  rw.intend(fmt::format("bind \"{}\"", pattern));
  if (ir::as<ir::Assign>(stmt) == nullptr && ir::as<ir::If>(stmt) == nullptr)
    rw.unsupported("this is not an assignment or an 'if'", stmt);
  Part part = find_part(stmt, pattern);
  if (args.has("into")) {
    if (args.has("name") || args.has("last") || args.has("fill"))
      fail(Problem::BadInput, "'into' excludes the other options");
    return bind_in_place(rw, site, part, args.text("into"));
  }
  const ir::Type type = part.value.type();

  Expr value = part.guards.empty() ? part.value : checker::eager_form(rw.entry(), site, part.value);
  if (value) {
    part.guards.clear();
  } else if (args.has("fill")) {
    value = ir::select(ir::all_of(part.guards), part.value, ir::number(type, args.number("fill")));
  } else {
    rw.require(checker::refuted(
        {"trap", "it would be evaluated even where the condition skips it", stmt->origin.where},
        "{fill = 0} keeps it under the condition"));
  }

  const ir::Sym local = ir::make_symbol({.name = args.text("name", "t"),
                                         .role = ir::Role::Local,
                                         .type = type,
                                         .where = stmt->origin.where,
                                         .is_scratch = true});
  const ir::Stmt alloc = rw.make(ir::Alloc{local}, stmt);
  const ir::Stmt definition = rw.make(ir::Assign{local, {}, value}, stmt);
  const Expr use = ir::load(local, {});
  const ir::Block later =
      args.has("last") ? followers(rw, site, rw.site(args["last"]).stmt()) : ir::Block();
  if (!later.empty()) {
    if (!part.guards.empty()) rw.unsupported("later statements cannot share a filled local", stmt);
    // An assignment stores after it reads, so the last one disturbs nothing.
    ir::Block between = ir::concat({stmt}, later);
    if (ir::as<ir::Assign>(between.back()) != nullptr) between.pop_back();
    rw.require(checker::no_conflict(
        rw.context(site), {definition}, between,
        [](const auto&, const auto&) { return ir::boolean(true); },
        "an operand would change before the last use"));
  }
  const ir::ExprMap use_local = [&](const Expr& expr) {
    return ir::same(expr, part.value) ? use : ir::map_children(expr, use_local);
  };
  rw.replace(
      site,
      ir::concat({alloc, definition, with_part(stmt, part, use)}, map_values(later, use_local)),
      1 + later.size());
  return {handle(alloc), handle(definition)};
}

}  // namespace

Primitive bind_primitive() {
  return Primitive{"bind", bind,
                   "Compute part of a statement into a new local, just before it. A part that a "
                   "condition may skip must be proved harmless there."}
      .param("statement", Kind::Statement,
             "an assignment, for its value; or an `if`, for its condition and the value of its "
             "only assignment")
      .param("expression", Kind::Text,
             "a pattern such as `\"a[_] * _\"`; the first match is bound, wherever it occurs")
      .option("name", Kind::Name, "of the local; `t` by default")
      .option("last", Kind::Statement,
              "a later statement of the same block; the local is used up to there")
      .option("fill", Kind::Number,
              "for a part that is not harmless: the local is this where the part is skipped")
      .option(
          "into", Kind::Text,
          "the buffer that the statement assigns: its element holds the part, in place of a local")
      .returns("the local's declaration, or nil with `into`, and the new assignment");
}

}  // namespace lw::rewrites
