#include <fmt/core.h>

#include <algorithm>

#include "checker/simplify.h"
#include "rewrites/loops.h"
#include "rewrites/primitives/all.h"

namespace lw::rewrites {
namespace {

using ir::Expr;

List collapse(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["outer"]);
  const ir::Stmt& stmt = site.stmt();
  const ir::Stmt nested = rw.site(args["inner"]).stmt();
  rw.intend(fmt::format("collapse {} and {}", quoted(stmt), quoted(nested)));
  const ir::For& outer = loop_of(stmt);
  const ir::For& inner = loop_of(nested);
  if (outer.body != ir::Block{nested}) {
    rw.unsupported(fmt::format("{} is not the only thing inside {}", quoted(nested), quoted(stmt)),
                   stmt, "k:fission gives other statements a loop of their own");
  }
  const checker::Context context = rw.context(site);
  const Expr width = checker::simplify(context, inner.upper - inner.lower);
  if (ir::mentions(width, outer.counter))
    rw.unsupported("its trip count depends on " + quoted(stmt), nested);
  if (ir::can_trap(width)) require_early_bounds(rw, context, outer, nested);

  // The loop runs only if the width is positive. Saying so lets later steps move the divisions.
  const Expr divisor = ir::max(width, 1);
  ir::For flat = outer;
  flat.counter = ir::make_counter(args.text("name", outer.counter->name + inner.counter->name));
  flat.lower = 0;
  flat.upper = ir::max(outer.upper - outer.lower, 0) * width;
  flat.level = std::max(outer.level, inner.level);
  const Expr position = ir::var(flat.counter);
  flat.body = ir::substitute(
      ir::substitute(inner.body, {{inner.counter, inner.lower + position % divisor}}),
      {{outer.counter, outer.lower + position / divisor}});
  rw.replace(site, {inheriting_comments(ir::with_node(stmt, std::move(flat)), nested)});
  rw.merge(nested, stmt);
  return {handle(stmt)};
}

}  // namespace

Primitive collapse_primitive() {
  return Primitive{"collapse", collapse,
                   "Make one loop of two nested ones. It runs their iterations in the same order."}
      .param("outer", Kind::Loop, "holds only the inner loop")
      .param("inner", Kind::Loop, "has the same trip count each time")
      .option("name", Kind::Name, "of the counter; the two names run together by default")
      .returns("the loop, which both handles now name");
}

}  // namespace lw::rewrites
