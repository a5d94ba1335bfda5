#include <fmt/core.h>

#include "rewrites/loops.h"
#include "rewrites/primitives/all.h"

namespace lw::rewrites {
namespace {

List cut(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["loop"]);
  const ir::Stmt& stmt = site.stmt();
  const ir::For& loop = loop_of(stmt);
  rw.intend(fmt::format("cut {} at {}", quoted(stmt), args.text("index")));
  const ir::Expr index = parse_about(loop, args.text("index"), rw.scope(site));

  const ir::Stmt first = with_range(stmt, loop.lower, ir::min(loop.upper, index));
  const ir::Stmt second = plain_copy(rw, with_range(stmt, ir::max(loop.lower, index), loop.upper));
  rw.replace(site, {first, second});
  return {handle(first), handle(second)};
}

}  // namespace

Primitive cut_primitive() {
  return Primitive{"cut", cut,
                   "Turn a loop into two, over the counter values below an index and over the "
                   "rest. Each is simplified with what its range decides."}
      .param("loop", Kind::Loop, "its handles go to the first loop")
      .param("index", Kind::Text,
             "may lie outside the range; `_first` and `_last` are the counter's first and last "
             "values")
      .returns("the two loops; nil for one that can never run");
}

}  // namespace lw::rewrites
