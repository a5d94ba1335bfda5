#include <fmt/core.h>

#include "checker/eager.h"
#include "checker/neutral.h"
#include "checker/reduction.h"
#include "checker/speculation.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

using ir::Expr;

constexpr std::int64_t kLargestMultiple = std::int64_t{1} << 30;

/// The loop at `site` with the bounds of `padded`, whose added iterations store what is there.
ir::Stmt keeping(const Rewrite& rw, const ir::Site& site, ir::For padded) {
  const ir::For& loop = *ir::as<ir::For>(site.stmt());
  const ir::Stmt& only = loop.body[0];
  ir::Assign assign = *ir::as<ir::Assign>(only);
  const Expr old = ir::load(assign.buffer, assign.index);
  const ir::Block root = ir::splice(site, 1, {ir::with_node(site.stmt(), padded)});
  if (!checker::is_set(rw.entry(), ir::locate(root, only->id).value(), old)) {
    rw.require(checker::refuted({"initialisation",
                                 "an added iteration could keep an element that was never set",
                                 only->origin.where}));
  }
  assign.value = ir::select(ir::var(loop.counter) < loop.upper, assign.value, old);
  assign.is_atomic = false;
  padded.body = {ir::with_node(only, std::move(assign))};
  return ir::with_node(site.stmt(), std::move(padded));
}

Expr padded_count(Rewrite& rw, const ir::Site& site, const Arguments& args) {
  const ir::Stmt& stmt = site.stmt();
  const Expr trips = ir::as<ir::For>(stmt)->upper - ir::as<ir::For>(stmt)->lower;
  const std::int64_t count = args.integer("count");
  const std::string goal = args.text("to", "exactly");
  if (goal == "multiple") {
    if (count < 1 || count > kLargestMultiple)
      fail(Problem::BadInput, fmt::format("the count must be from 1 to {}", kLargestMultiple));
    rw.intend(fmt::format("pad {} to a multiple of {} iterations", quoted(stmt), count));
    // Division truncates, so an empty loop stays empty.
    return (trips + (count - 1)) / count * count;
  }
  if (goal != "exactly") fail(Problem::BadInput, R"('to' is "exactly" or "multiple")");
  rw.intend(fmt::format("pad {} to {} iterations", quoted(stmt), count));
  rw.require(
      checker::holds(rw.context(site), trips <= count,
                     {"bounds", "it could have more than that already", stmt->origin.where}));
  return count;
}

List pad(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["loop"]);
  const ir::Stmt& stmt = site.stmt();
  const ir::For& loop = *ir::as<ir::For>(stmt);
  const Expr count = padded_count(rw, site, args);

  ir::For padded = loop;
  padded.upper = loop.lower + count;
  ir::For added = padded;
  added.lower = ir::max(loop.lower, loop.upper);
  const auto* assign = loop.body.size() == 1 ? ir::as<ir::Assign>(loop.body[0]) : nullptr;
  if (assign == nullptr && (args.has("fill") || args.has("keep") || args.has("neutral")))
    rw.unsupported("to fill or keep elements, its body must be one assignment", stmt);
  if (args.has("neutral") &&
      (args.has("fill") || args.has("keep") || args.text("neutral") != assign->buffer->name))
    fail(Problem::BadInput,
         "'neutral' must name what the loop assigns, and excludes 'fill' and 'keep'");
  if (args.has("keep")) {
    if (args.has("fill") || args.text("keep") != assign->buffer->name)
      fail(Problem::BadInput, "'keep' must name what the loop assigns, and excludes 'fill'");
    rw.replace(site, {keeping(rw, site, std::move(padded))});
    return {};
  }
  if (args.has("fill")) {
    const Expr fill = ir::number(assign->value.type(), args.number("fill"));
    const auto assigning = [&](const Expr& value) {
      return ir::Block{
          ir::with_node(loop.body[0], ir::Assign{assign->buffer, assign->index, value})};
    };
    added.body = assigning(fill);
    padded.body = assigning(ir::select(ir::var(loop.counter) < loop.upper, assign->value, fill));
  } else {
    // Garbage must not overflow.
    padded.body = added.body = ir::transform(loop.body, [](const Expr& part) {
      const bool stays =
          ir::as_op(part, ir::OpKind::Cast) != nullptr || checker::never_overflows(part);
      return stays ? part : checker::wrapping(part);
    });
  }

  // The padded loop is the old one followed by the added iterations.
  const ir::Stmt probe = rw.copy({ir::with_node(stmt, added)}).front();
  const auto found = ir::locate(ir::splice(site, 1, {stmt, probe}), probe->id);
  rw.require(args.has("neutral") ? checker::changes_nothing(rw.entry(), found.value())
                                 : checker::unobservable(rw.entry(), found.value()));

  rw.replace(site, {ir::with_node(stmt, std::move(padded))});
  return {};
}

}  // namespace

Primitive pad_primitive() {
  return Primitive{
      "pad", pad,
      "Lengthen a loop to a constant trip count, or to a multiple of one. The added iterations may "
      "write only elements of "
      "locals that nothing observes, and read only what is initialised and may be read."}
      .param("loop", Kind::Loop, "for a constant trip count, one that never runs more often")
      .param("count", Kind::Integer, "the new trip count")
      .option("fill", Kind::Number,
              "added iterations store this and read nothing, as a masked load does; the body must "
              "be one assignment")
      .option("keep", Kind::Name,
              "the buffer of that one assignment: added iterations store what it holds already")
      .option(
          "neutral", Kind::Name,
          "the local of that one assignment: added iterations leave it as it is, since all else "
          "that they read is a local's zero fill. A sum of floats needs `finite`")
      .option("to", Kind::Name,
              R"(`"exactly"` (default) `count` iterations, or the next `"multiple"` of it)");
}

}  // namespace lw::rewrites
