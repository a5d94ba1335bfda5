#include <fmt/core.h>

#include <algorithm>

#include "checker/bounds.h"
#include "checker/dependence.h"
#include "checker/reduction.h"
#include "ir/polynomial.h"
#include "ir/simplify.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

using ir::Expr;
using Nest = ir::Block;  ///< Loops, outermost first. Their bodies are put right at the end.

const ir::For& loop_of(const ir::Stmt& stmt) { return *ir::as<ir::For>(stmt); }

/// The loops from the outermost named one to the innermost, each the only statement of the last.
Nest perfect_nest(const Rewrite& rw, const ir::Site& outermost, Nest named) {
  Nest nest = {outermost.stmt()};
  while (std::erase(named, nest.back()), !named.empty()) {
    const ir::Block& body = loop_of(nest.back()).body;
    if (body.size() != 1 || ir::as<ir::For>(body[0]) == nullptr) {
      rw.unsupported(fmt::format("{} is not the only thing inside {}", quoted(named.front()),
                                 quoted(nest.back())),
                     nest.back(), "k:fission gives other statements a loop of their own");
    }
    nest.push_back(body[0]);
  }
  return nest;
}

Expr runs_before(const Nest& nest, const checker::Instance& a, const checker::Instance& b) {
  Expr earlier = ir::boolean(false);
  for (auto stmt = nest.rbegin(); stmt != nest.rend(); ++stmt) {
    const ir::Sym& counter = loop_of(*stmt).counter;
    earlier = ir::any_of(
        {a[counter] < b[counter], ir::all_of({ir::eq(a[counter], b[counter]), earlier})});
  }
  return earlier;
}

/// Adds the operands of nested `kind`s in `bound`, each passed through `slack`.
void gather(const Expr& bound, ir::OpKind kind, const ir::ExprMap& slack,
            std::vector<Expr>& slacks) {
  if (const ir::Op* extreme = ir::as_op(bound, kind)) {
    for (const Expr& operand : extreme->operands) gather(operand, kind, slack, slacks);
  } else {
    slacks.push_back(slack(bound));
  }
}

/// Narrows `outer`, which is about to go inside, to the iterations in which `inner` reaches its
/// present counter, and widens `inner` to all that it ever reaches.
void exchange_bounds(const Rewrite& rw, const checker::Context& context, const ir::Stmt& stmt,
                     ir::For& outer, ir::For& inner) {
  const Expr counter = ir::var(inner.counter);
  std::vector<Expr> slacks;
  gather(inner.lower, ir::OpKind::Max, [&](const Expr& bound) { return counter - bound; }, slacks);
  gather(
      inner.upper, ir::OpKind::Min, [&](const Expr& bound) { return bound - 1 - counter; }, slacks);
  const ir::Path path = {{ir::with_node(stmt, outer)}};
  inner.lower = checker::bounds_over(context, path, inner.lower).low;
  inner.upper = checker::bounds_over(context, path, inner.upper).high;
  for (const Expr& slack : slacks) {
    const auto parts = ir::Polynomial(slack).linear_in(outer.counter);
    const auto slope = parts ? parts->slope.constant() : std::nullopt;
    if (!parts || !slope || !inner.lower || !inner.upper)
      rw.unsupported("the inner bounds are not linear in the outer counter", stmt);
    const Expr rest = parts->rest.expr();
    if (*slope == 0) {
      outer.upper = ir::select(rest >= 0, outer.upper, outer.lower);
      continue;
    }
    const std::int64_t scale = std::abs(*slope);
    const Expr floor = scale == 1 ? rest : ir::select(rest >= 0, rest, rest - (scale - 1)) / scale;
    if (*slope > 0) outer.lower = ir::max(outer.lower, 0 - floor);
    if (*slope < 0) outer.upper = ir::min(outer.upper, floor + 1);
  }
}

/// Swaps the loops at `depth` and `depth + 1`, keeping the set of iterations.
void interchange(const Rewrite& rw, checker::Context context, Nest& nest, std::size_t depth) {
  for (std::size_t i = 0; i < depth; ++i) context = context.inside(ir::Enclosure{nest[i]});
  ir::For outer = loop_of(nest[depth]);
  ir::For inner = loop_of(nest[depth + 1]);
  const bool is_coupled =
      ir::mentions(inner.lower, outer.counter) || ir::mentions(inner.upper, outer.counter);
  if (ir::can_trap(inner.lower) || ir::can_trap(inner.upper)) {
    if (is_coupled)
      rw.unsupported("its bounds load or divide, and depend on the outer counter", nest[depth + 1]);
    rw.require(
        checker::holds(context, outer.lower < outer.upper,
                       {"trap", "its bounds would be evaluated even when the outer loop is empty",
                        nest[depth + 1]->origin.where}));
  }
  if (is_coupled) exchange_bounds(rw, context, nest[depth], outer, inner);
  const ir::Stmt lowered = ir::with_node(nest[depth], outer);
  const ir::Stmt raised = ir::with_node(nest[depth + 1], inner);
  if (is_coupled) {
    const auto runs = [](const ir::Stmt& a, const ir::Stmt& b) {
      return ir::all_of({checker::condition_inside({a}), checker::condition_inside({b})});
    };
    const Expr before = runs(nest[depth], nest[depth + 1]);
    const Expr after = runs(raised, lowered);
    const checker::Concern concern{"bounds", "the new bounds would give other iterations",
                                   raised->origin.where};
    rw.require(checker::never(context, {before, ir::negation(after)}, concern));
    rw.require(checker::never(context, {after, ir::negation(before)}, concern));
  }
  nest[depth] = raised;
  nest[depth + 1] = lowered;
}

List reorder(Rewrite& rw, const Arguments& args) {
  Nest named;
  std::vector<ir::Site> sites;
  for (const Value& loop : args.list("loop")) {
    sites.push_back(rw.site(loop));
    if (std::ranges::count(named, sites.back().stmt()) > 0)
      fail(Problem::BadInput, quoted(sites.back().stmt()) + " is named twice");
    named.push_back(sites.back().stmt());
  }
  if (named.size() < 2) fail(Problem::BadInput, "reorder needs at least two loops");
  std::string goal = "put " + quoted(named[0]);
  for (std::size_t i = 1; i < named.size(); ++i) goal += " outside " + quoted(named[i]);
  rw.intend(goal);

  const ir::Site& site =
      *std::ranges::min_element(sites, {}, [](const ir::Site& other) { return other.path.size(); });
  const Nest old = perfect_nest(rw, site, named);
  Nest wanted = old;
  auto next = named.begin();
  for (ir::Stmt& stmt : wanted) {
    if (std::ranges::count(named, stmt) > 0) stmt = *next++;
  }
  if (wanted == old) return {};

  // Two iterations trade places exactly when the two nests disagree on their order.
  const checker::Context context = rw.context(site);
  const checker::Commutation proof =
      checker::commute(context, {old[0]}, {old[0]}, [&](const auto& a, const auto& b) {
        return ir::all_of({runs_before(old, a, b), runs_before(wanted, b, a)});
      });
  rw.require(proof.verdict);

  Nest nest = old;
  for (std::size_t place = 0; place < nest.size(); ++place) {
    auto depth = static_cast<std::size_t>(
        std::ranges::find(nest, wanted[place]->id, &ir::StmtNode::id) - nest.begin());
    for (; depth > place; --depth) interchange(rw, context, nest, depth - 1);
  }
  ir::Block body = checker::with_wrapping(loop_of(old.back()).body, proof.reductions);
  for (auto stmt = nest.rbegin(); stmt != nest.rend(); ++stmt)
    body = {ir::with_body(*stmt, std::move(body))};
  rw.replace(site, body);
  return {};
}

}  // namespace

Primitive reorder_primitive() {
  return Primitive{"reorder", reorder,
                   "Put perfectly nested loops in a new order, recomputing bounds that depend on "
                   "each other. A loop between them that is not named keeps its depth."}
      .rest("loop", Kind::Loop, "the new order, outermost first");
}

}  // namespace lw::rewrites
