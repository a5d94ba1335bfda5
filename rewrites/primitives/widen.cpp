#include "rewrites/loops.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

List widen(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["loop"]);
  const ir::Stmt& stmt = site.stmt();
  const ir::For& loop = loop_of(stmt);
  rw.intend("widen " + quoted(stmt));
  const ir::Expr lower = parse_about(loop, args.text("first"), rw.scope(site));
  const ir::Expr upper = parse_about(loop, args.text("beyond"), rw.scope(site));
  for (const ir::Expr& bound : {loop.lower, loop.upper, lower, upper}) {
    if (ir::can_trap(bound)) rw.unsupported("a bound reads memory or could trap", stmt);
  }
  const ir::Expr holds_range = ir::all_of({lower <= loop.lower, loop.upper <= upper});
  rw.require(checker::holds(rw.context(site), ir::any_of({loop.upper <= loop.lower, holds_range}),
                            {"bounds", "some iterations would be left out", stmt->origin.where}));
  const ir::Expr counter = ir::var(loop.counter);
  const ir::Expr is_old = ir::all_of({counter >= loop.lower, is_below(counter, loop.upper)});
  const ir::Stmt guarded = rw.make(ir::If{is_old, loop.body}, stmt);
  rw.replace(site, {ir::with_body(with_range(stmt, lower, upper), {guarded})});
  return {};
}

}  // namespace

Primitive widen_primitive() {
  return Primitive{"widen", widen,
                   "Give a loop a range that holds its own, and put its body under a condition so "
                   "that the added iterations do nothing. `cut` is the inverse."}
      .param("loop", Kind::Loop, "its bounds may not read memory")
      .param("first", Kind::Text, "the first counter value; `_first` and `_last` are the old ones")
      .param("beyond", Kind::Text, "the value after the last");
}

}  // namespace lw::rewrites
