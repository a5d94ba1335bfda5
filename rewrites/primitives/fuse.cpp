#include <fmt/core.h>

#include "checker/dependence.h"
#include "checker/reduction.h"
#include "rewrites/loops.h"
#include "rewrites/parse.h"
#include "rewrites/primitives/all.h"

namespace lw::rewrites {
namespace {

using ir::Expr;

// These take two loops with one counter.

ir::Stmt merged(const ir::Stmt& first, const ir::Stmt& second) {
  ir::Block added = loop_of(second).body;
  if (!added.empty()) added.front() = inheriting_comments(added.front(), second);
  return ir::with_body(first, ir::concat(loop_of(first).body, added));
}

/// One loop over both ranges, in which each body tests for its own.
ir::Block guarded(Rewrite& rw, const ir::Stmt& first, const ir::Stmt& second) {
  const auto testing = [&](const ir::Stmt& stmt) {
    const ir::For& loop = loop_of(stmt);
    const Expr counter = ir::var(loop.counter);
    const Expr runs = ir::all_of({counter >= loop.lower, counter < loop.upper});
    return ir::with_body(stmt, {rw.make(ir::If{runs, loop.body}, stmt)});
  };
  const ir::For& a = loop_of(first);
  const ir::For& b = loop_of(second);
  const ir::Stmt early = testing(first);
  return {with_range(merged(early, testing(second)), ir::min(a.lower, b.lower),
                     ir::max(a.upper, b.upper))};
}

/// One loop over the common range, between loops over what is left of each. At most one of the two
/// before it runs, and at most one of the two after.
ir::Block trimmed(Rewrite& rw, const ir::Stmt& first, const ir::Stmt& second) {
  const ir::For& a = loop_of(first);
  const ir::For& b = loop_of(second);
  const Expr start = ir::max(a.lower, b.lower);
  return {plain_copy(rw, with_range(first, a.lower, ir::min(a.upper, b.lower))),
          plain_copy(rw, with_range(second, b.lower, ir::min(b.upper, a.lower))),
          with_range(merged(first, second), start, ir::min(a.upper, b.upper)),
          plain_copy(rw, with_range(first, ir::max(start, b.upper), a.upper)),
          plain_copy(rw, with_range(second, ir::max(start, a.upper), b.upper))};
}

void require_same_range(const Rewrite& rw, const checker::Context& context, const ir::For& a,
                        const ir::Stmt& second) {
  const ir::For& b = loop_of(second);
  const Expr same_range = ir::all_of({ir::eq(a.lower, b.lower), ir::eq(a.upper, b.upper)});
  const Expr both_empty = ir::all_of({a.upper <= a.lower, b.upper <= b.lower});
  checker::Verdict verdict =
      checker::holds(context, ir::any_of({same_range, both_empty}),
                     {"bounds", "the loops have different ranges", second->origin.where});
  verdict.help = R"({tail = "cut"} or {tail = "guard"} says what to do with the difference)";
  rw.require(verdict);
}

List fuse(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["first"]);
  const ir::Stmt& first = site.stmt();
  const ir::Stmt second = rw.site(args["second"]).stmt();
  const Expr shift = parse(args.text("shift", "0"), rw.scope(site), ir::Type::Index);
  const std::string tail = args.text("tail", args.has("shift") ? "cut" : "perfect");
  if (tail != "cut" && tail != "guard" && tail != "perfect") {
    fail(Problem::BadInput,
         fmt::format(R"(there is no tail "{}"; there are "perfect", "cut" and "guard")", tail));
  }
  rw.intend(fmt::format("fuse {} and {}", quoted(first), quoted(second)));
  require_neighbours(rw, site, second);
  const ir::For& a = loop_of(first);
  const ir::For& b = loop_of(second);

  ir::For aligned = loop_of(with_range(second, b.lower + shift, b.upper + shift));
  aligned.counter = a.counter;
  aligned.body = ir::substitute(b.body, {{b.counter, ir::var(a.counter) - shift}});
  const ir::Stmt shifted = ir::with_node(second, std::move(aligned));
  const checker::Context context = rw.context(site);
  if (tail == "perfect") require_same_range(rw, context, a, shifted);

  // An iteration of the second loop now overtakes all later iterations of the first.
  const checker::Commutation proof = checker::commute(
      context, {first}, {second},
      [&](const auto& x, const auto& y) { return x[a.counter] > y[b.counter] + shift; });
  rw.require(proof.verdict);

  const ir::Block both = checker::with_wrapping({first, shifted}, proof.reductions);
  ir::Block loops = {merged(both[0], both[1])};
  if (tail == "cut") loops = trimmed(rw, both[0], both[1]);
  if (tail == "guard") loops = guarded(rw, both[0], both[1]);
  rw.replace(site, loops, 2);
  rw.merge(second, first);

  List handles = {handle(first)};
  for (const ir::Stmt& loop : loops) {
    if (loop->id != first->id && rw.schedule().find({loop->id})) handles.push_back(handle(loop));
  }
  return handles;
}

}  // namespace

Primitive fuse_primitive() {
  return Primitive{"fuse", fuse, "Merge two adjacent loops."}
      .param("first", Kind::Loop, "keeps its counter")
      .param("second", Kind::Loop, "directly follows the first")
      .option("shift", Kind::Text,
              "iteration `j` of the second loop follows iteration `j + shift` of the first")
      .option("tail", Kind::Name,
              "for iterations that only one loop has: `\"perfect\"` (default without a shift) "
              "proves that there are none; `\"cut\"` (default with one) gives them loops before "
              "and after; `\"guard\"` puts each body under a condition")
      .returns("the merged loop, which both handles now name, then any loops that were cut off");
}

}  // namespace lw::rewrites
