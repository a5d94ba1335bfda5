#include <fmt/core.h>

#include "checker/dependence.h"
#include "checker/reduction.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

List fuse(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["first"]);
  const ir::Stmt& first = site.stmt();
  const ir::Stmt second = rw.site(args["second"]).stmt();
  rw.intend(fmt::format("fuse {} and {}", quoted(first), quoted(second)));
  if (site.after().empty() || site.after().front() != second)
    rw.unsupported("this loop does not directly follow the other", second);
  const ir::For& a = *ir::as<ir::For>(first);
  const ir::For& b = *ir::as<ir::For>(second);

  // Only then do the bounds mean the same before, between and inside the loops.
  for (const ir::Sym& buffer : ir::written_buffers({first, second})) {
    if (ir::mentions(a.upper - a.lower + b.upper - b.lower, buffer))
      rw.unsupported(
          fmt::format("one loop writes '{}', which a bound of the other reads", buffer->name),
          second);
  }
  const checker::Context context = rw.context(site);
  const ir::Expr same_range = ir::all_of({ir::eq(a.lower, b.lower), ir::eq(a.upper, b.upper)});
  const ir::Expr both_empty = ir::all_of({a.upper <= a.lower, b.upper <= b.lower});
  rw.require(checker::holds(context, ir::any_of({same_range, both_empty}),
                            {"bounds", "the loops have different ranges", second->origin.where}));

  // An iteration of the second loop now overtakes all later iterations of the first.
  const checker::Commutation proof =
      checker::commute(context, {first}, {second},
                       [&](const auto& x, const auto& y) { return x[a.counter] > y[b.counter]; });
  rw.require(proof.verdict);

  ir::Block added = ir::substitute(b.body, {{b.counter, ir::var(a.counter)}});
  if (!added.empty()) added.front() = inheriting_comments(added.front(), second);
  rw.replace(
      site,
      {ir::with_body(first, checker::with_wrapping(ir::concat(a.body, added), proof.reductions))},
      2);
  rw.merge(second, first);
  return {handle(first)};
}

}  // namespace

Primitive fuse_primitive() {
  return Primitive{"fuse", fuse, "Merge two adjacent loops over the same range."}
      .param("first", Kind::Loop, "keeps its counter")
      .param("second", Kind::Loop, "directly follows the first")
      .returns("the merged loop, which both handles now name");
}

}  // namespace lw::rewrites
