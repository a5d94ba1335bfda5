#include <fmt/core.h>

#include <algorithm>

#include "checker/bounds.h"
#include "checker/dependence.h"
#include "checker/reduction.h"
#include "ir/polynomial.h"
#include "ir/simplify.h"
#include "rewrites/loops.h"
#include "rewrites/primitives/all.h"
#include "rewrites/primitives/fission.h"

namespace lw::rewrites {
namespace {

using ir::Expr;
using Nest = ir::Block;  ///< Loops, outermost first. Their bodies are put right at the end.

/// Gives what stands before and after a statement in its loop a loop of its own. The old loop's
/// handle and label stay with the statement.
void isolate(Rewrite& rw, const Value& statement) {
  if (const ir::Site site = rw.site(statement); !site.after().empty()) split_loop_after(rw, site);
  const ir::Block before = rw.site(statement).before();
  const auto is_declaration = [](const ir::Stmt& stmt) { return ir::as<ir::Alloc>(stmt); };
  if (std::ranges::all_of(before, is_declaration)) return;
  const auto [old, added] = split_loop_after(rw, rw.site(handle(before.back())));
  if (!rw.schedule().find({old->id}) || !rw.schedule().find({added->id}))
    rw.unsupported("part of its body never runs", old);
  const ir::Site site = rw.site(handle(old));
  ir::For front = loop_of(site.stmt());
  ir::For back = loop_of(site.after().front());
  std::swap(front.label, back.label);
  rw.replace(site, {ir::with_node(added, front), ir::with_node(old, back)}, 2);
}

/// Makes the nest of the named loops perfect, if fission can, and gives the loops still to be put
/// in order. Those at either end that are in their places are left as they are.
List distribute(Rewrite& rw, List loops) {
  const auto depth = [&](const Value& loop) { return rw.site(loop).path.size(); };
  const auto around = [&](const List& some) {
    const ir::Path path = rw.site(std::ranges::max(some, {}, depth)).path;
    const auto top = static_cast<std::ptrdiff_t>(depth(std::ranges::min(some, {}, depth)));
    return ir::Path(path.begin() + top, path.end());
  };
  const ir::Path all = around(loops);
  const auto is_around = [&](const Value& loop) {
    return std::ranges::count(all, rw.site(loop).stmt(), &ir::Enclosure::owner) > 0;
  };
  const auto holds_one = [](const ir::Enclosure& enclosure) {
    const auto* loop = ir::as<ir::For>(enclosure.owner);
    return loop != nullptr && loop->body.size() == 1;
  };
  if (std::ranges::count_if(loops, is_around) + 1 != std::ssize(loops) ||
      std::ranges::all_of(all, holds_one))
    return loops;

  while (!loops.empty() && std::ranges::min_element(loops, {}, depth) == loops.begin())
    loops.erase(loops.begin());
  while (!loops.empty() && std::ranges::max_element(loops, {}, depth) == loops.end() - 1)
    loops.pop_back();
  if (loops.empty()) return loops;
  const ir::Path path = around(loops);
  Value inner = std::ranges::max(loops, {}, depth);
  for (auto outer = path.rbegin(); outer != path.rend(); ++outer) {
    if (ir::as<ir::For>(outer->owner) == nullptr)
      rw.unsupported("this stands between the loops", outer->owner, "k:unswitch moves it out");
    isolate(rw, inner);
    inner = handle(outer->owner);
  }
  return loops;
}

/// The loops from the outermost named one to the innermost, each the only statement of the last.
Nest perfect_nest(const Rewrite& rw, const ir::Site& outermost, Nest named) {
  Nest nest = {outermost.stmt()};
  while (std::erase(named, nest.back()), !named.empty()) {
    const ir::Block& body = loop_of(nest.back()).body;
    if (body.size() != 1 || ir::as<ir::For>(body[0]) == nullptr) {
      rw.unsupported(fmt::format("{} is not the only thing inside {}", quoted(named.front()),
                                 quoted(nest.back())),
                     nest.back(),
                     !body.empty() && ir::as<ir::Alloc>(body[0]) != nullptr
                         ? "k:move or k:expand takes a declaration out of the way"
                         : "");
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

/// `index` with each `?:` on `counter` settled one way.
Expr settled(const Expr& index, const ir::Sym& counter, std::size_t operand) {
  return ir::simplify(ir::transform(index, [&](const Expr& part) {
    const ir::Op* choice = ir::as_op(part, ir::OpKind::Select);
    return choice != nullptr && ir::mentions(part, counter) ? choice->operands[operand] : part;
  }));
}

/// A slack with the same sign and no division of `counter`, taking each division as rounding down.
/// That is a guess, which the proof of the new bounds checks.
Expr without_division(const Expr& slack, const ir::Sym& counter) {
  const ir::Polynomial whole(settled(slack, counter, 1));
  for (const ir::Term& term : whole.terms()) {
    const ir::Op* division = ir::as_op(term.factors[0], ir::OpKind::Div);
    if (division == nullptr || term.factors.size() != 1 || std::abs(term.coefficient) != 1 ||
        !ir::mentions(term.factors[0], counter))
      continue;
    const Expr& dividend = division->operands[0];
    const Expr& divisor = division->operands[1];
    const Expr rest = (whole - ir::Polynomial(term)).expr() * divisor;
    return term.coefficient > 0 ? rest + dividend : rest + divisor - 1 - dividend;
  }
  return slack;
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
  const auto either = [&](const Expr& bound, ir::OpKind kind) {
    const Expr a = settled(bound, outer.counter, 1);
    const Expr b = settled(bound, outer.counter, 2);
    return checker::bounds_over(context, path, ir::same(a, b) ? bound : ir::op(kind, {a, b}));
  };
  inner.lower = either(inner.lower, ir::OpKind::Min).low;
  inner.upper = either(inner.upper, ir::OpKind::Max).high;
  for (const Expr& slack : slacks) {
    const auto parts =
        ir::Polynomial(without_division(slack, outer.counter)).linear_in(outer.counter);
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
  if (is_coupled && (ir::can_trap(inner.lower) || ir::can_trap(inner.upper)))
    rw.unsupported("its bounds load or divide, and depend on the outer counter", nest[depth + 1]);
  require_early_bounds(rw, context, outer, nest[depth + 1]);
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
  for (const Value& loop : args.list("loop")) {
    const ir::Stmt stmt = rw.site(loop).stmt();
    if (std::ranges::count(named, stmt) > 0)
      fail(Problem::BadInput, quoted(stmt) + " is named twice");
    named.push_back(stmt);
  }
  if (named.size() < 2) fail(Problem::BadInput, "reorder needs at least two loops");
  std::string goal = "put " + quoted(named[0]);
  for (std::size_t i = 1; i < named.size(); ++i) goal += " outside " + quoted(named[i]);
  rw.intend(goal);

  std::vector<ir::Site> sites;
  named.clear();
  for (const Value& loop : distribute(rw, args.list("loop"))) {
    sites.push_back(rw.site(loop));
    named.push_back(sites.back().stmt());
  }
  if (named.empty()) return {};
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
                   "Put nested loops in a new order, recomputing bounds that depend on each other. "
                   "A loop between them that is not named keeps its depth. Other statements "
                   "between them get loops of their own, as by `fission`."}
      .rest("loop", Kind::Loop, "the new order, outermost first");
}

}  // namespace lw::rewrites
