#include <fmt/core.h>

#include "checker/reduction.h"
#include "checker/speculation.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

using ir::Expr;

List pad(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["loop"]);
  const ir::Stmt& stmt = site.stmt();
  const ir::For& loop = *ir::as<ir::For>(stmt);
  const Expr count = args.integer("count");
  rw.intend(fmt::format("pad {} to {} iterations", quoted(stmt), args.integer("count")));
  rw.require(
      checker::holds(rw.context(site), loop.upper - loop.lower <= count,
                     {"bounds", "it could have more than that already", stmt->origin.where}));

  ir::For padded = loop;
  padded.upper = loop.lower + count;
  ir::For added = padded;
  added.lower = ir::max(loop.lower, loop.upper);
  if (args.has("fill")) {
    const auto* assign = loop.body.size() == 1 ? ir::as<ir::Assign>(loop.body[0]) : nullptr;
    if (assign == nullptr) rw.unsupported("to be filled, its body must be one assignment", stmt);
    const Expr fill = ir::number(assign->value.type(), args.number("fill"));
    const auto assigning = [&](const Expr& value) {
      return ir::Block{
          ir::with_node(loop.body[0], ir::Assign{assign->buffer, assign->index, value})};
    };
    added.body = assigning(fill);
    padded.body = assigning(ir::select(ir::var(loop.counter) < loop.upper, assign->value, fill));
  } else {
    // Garbage must not overflow.
    padded.body = added.body = ir::transform(loop.body, checker::wrapping);
  }

  // The padded loop is the old one followed by the added iterations.
  const ir::Stmt probe = rw.copy({ir::with_node(stmt, added)}).front();
  const auto found = ir::locate(ir::splice(site, 1, {stmt, probe}), probe->id);
  rw.require(checker::unobservable(rw.entry(), found.value()));

  rw.replace(site, {ir::with_node(stmt, std::move(padded))});
  return {};
}

}  // namespace

Primitive pad_primitive() {
  return Primitive{
      "pad", pad,
      "Lengthen a loop to a constant trip count. The added iterations may write only elements of "
      "locals that nothing observes, and read only what is initialised and may be read."}
      .param("loop", Kind::Loop, "one that never runs more than `count` times")
      .param("count", Kind::Integer, "the new trip count")
      .option("fill", Kind::Number,
              "added iterations store this and read nothing, as a masked load does; the body must "
              "be one assignment");
}

}  // namespace lw::rewrites
