#include <fmt/core.h>

#include "checker/equivalence.h"
#include "checker/simplify.h"
#include "ir/target.h"
#include "rewrites/loops.h"
#include "rewrites/primitives/all.h"

namespace lw::rewrites {
namespace {

using ir::Expr;

Expr runs(const ir::For& loop, const Expr& value) {
  return ir::all_of({loop.lower <= value, value < loop.upper});
}

std::vector<ir::Sym> locals_of(const ir::Block& block) {
  std::vector<ir::Sym> locals;
  ir::walk(block, [&](const ir::Stmt& stmt) {
    if (const auto* alloc = ir::as<ir::Alloc>(stmt)) locals.push_back(alloc->buffer);
  });
  return locals;
}

/// `block` on the locals of `model`, taken in order, as far as they have the same form.
ir::Block on_locals_of(const ir::Block& model, ir::Block block) {
  const std::vector<ir::Sym> wanted = locals_of(model);
  const std::vector<ir::Sym> own = locals_of(block);
  for (std::size_t i = 0; i < own.size() && i < wanted.size(); ++i) {
    if (own[i]->type == wanted[i]->type && ir::same(own[i]->shape, wanted[i]->shape))
      block = ir::redirect(block, own[i], wanted[i], [](const auto& index) { return index; });
  }
  return block;
}

/// In the terms that the checker compares: instructions as their meaning, and each declaration as
/// an assignment that marks its place.
ir::Block comparable(const ir::Block& block) {
  ir::Block result;
  for (const ir::Stmt& stmt : block) {
    if (const auto* alloc = ir::as<ir::Alloc>(stmt)) {
      const std::vector<Expr> origin(alloc->buffer->rank(), Expr(0));
      result.push_back(
          ir::with_node(stmt, ir::Assign{alloc->buffer, origin, ir::load(alloc->buffer, origin)}));
    } else if (ir::as<ir::Call>(stmt) != nullptr) {
      result = ir::concat(std::move(result), ir::meaning(stmt));
    } else {
      result.push_back(ir::map_blocks(stmt, comparable));
    }
  }
  return result;
}

/// How many parts could trap, less those that a condition is known to skip.
int live_traps(const checker::Context& context, const Expr& expr) {
  const std::vector<Expr>& parts = ir::children(expr);
  const auto known =
      ir::is_lazy(expr) ? ir::constant(checker::simplify(context, parts[0])) : std::nullopt;
  const auto operand = [](const Expr& part) {
    return part.as<ir::Int>() != nullptr ? part : ir::unspecified(part.type());
  };
  // A counter fits its type wherever a loop of the original gave it that value.
  int count = ir::as_op(expr, ir::OpKind::Narrow) == nullptr &&
                      ir::can_trap(ir::map_children(expr, operand))
                  ? 1
                  : 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const bool needs_truth = i == 1 && ir::as_op(expr, ir::OpKind::Or) == nullptr;
    if (i == 0 || !known || (*known != 0) == needs_truth) count += live_traps(context, parts[i]);
  }
  return count;
}

int live_traps(const checker::Context& context, const ir::Block& block) {
  int count = 0;
  for (const ir::Stmt& stmt : block) {
    for (const Expr& expr : ir::expressions(stmt)) count += live_traps(context, expr);
    bool in_else = false;
    for (const ir::Block* inner : ir::blocks(stmt)) {
      const ir::Enclosure enclosure{stmt, std::exchange(in_else, true)};
      if (!context.surely(ir::negation(checker::condition_inside(enclosure))))
        count += live_traps(context.inside(enclosure), *inner);
    }
  }
  return count;
}

/// Proves that the body of `general` would do the work of `other`.
checker::Verdict stands_for(const checker::Context& context, const ir::Stmt& general,
                            const ir::Stmt& other) {
  const ir::For& loop = loop_of(other);
  const checker::Context inside = context.inside(ir::Enclosure{other});
  const ir::Block old = checker::simplify(inside, loop.body);
  const ir::Block body =
      ir::substitute(loop_of(general).body, {{loop_of(general).counter, ir::var(loop.counter)}});
  const ir::Block next = checker::simplify(inside, body);
  // The comparison sees the simplified body, but it is the whole one that will run.
  if (live_traps(inside, body) != live_traps(inside, next)) {
    return checker::refuted(
        {"trap", "the other body evaluates something that this one does not", other->origin.where});
  }
  if (old.empty() && !next.empty())
    return checker::refuted({"mismatch", "this loop does nothing", other->origin.where});
  return checker::equivalent(inside, comparable(old), comparable(on_locals_of(old, next)));
}

List join(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["first"]);
  const ir::Stmt& first = site.stmt();
  const ir::Stmt second = rw.site(args["second"]).stmt();
  rw.intend(fmt::format("join {} and {}", quoted(first), quoted(second)));
  require_neighbours(rw, site, second);
  const ir::For& a = loop_of(first);
  const ir::For& b = loop_of(second);
  ir::For joined = a;
  joined.upper = b.upper;

  const checker::Context context = rw.context(site);
  const Expr i = ir::var(a.counter);
  const Expr j = ir::var(b.counter);
  const Expr either = ir::any_of({runs(a, i), runs(b, i)});
  const SourceRange& where = second->origin.where;
  rw.require(checker::never(context, {runs(a, i), runs(b, j), j <= i},
                            {"bounds", "it starts before the other loop has ended", where}));
  rw.require(checker::never(context, {runs(joined, i), ir::negation(either)},
                            {"bounds", "there is a gap between the ranges", where}));
  rw.require(checker::never(context, {either, ir::negation(runs(joined, i))},
                            {"bounds", "the joined loop would lose iterations", where}));

  // One body may have been simplified for its own range.
  if (const checker::Verdict verdict = stands_for(context, first, second); !verdict) {
    if (!stands_for(context, second, first)) rw.require(verdict);
    joined.body = ir::substitute(b.body, {{b.counter, i}});
  }
  rw.replace(site, {inheriting_comments(ir::with_node(first, std::move(joined)), second)}, 2);
  rw.merge(second, first);
  return {handle(first)};
}

}  // namespace

Primitive join_primitive() {
  return Primitive{"join", join,
                   "Make one loop of two that have the same body and consecutive ranges: the "
                   "inverse of `cut`."}
      .param("first", Kind::Loop, "keeps its counter")
      .param("second", Kind::Loop, "directly follows the first")
      .returns("the joined loop, which both handles now name");
}

}  // namespace lw::rewrites
