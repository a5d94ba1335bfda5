#include <fmt/core.h>

#include "checker/dependence.h"
#include "ir/pragma.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

using ir::Expr;

constexpr std::int64_t kLargestFactor = std::int64_t{1} << 30;

/// The last tile runs some iterations again. That changes nothing if none of them reads what
/// another writes: the same values are then written again, in the same order.
checker::Verdict can_repeat(const checker::Context& context, const ir::Stmt& stmt,
                            std::int64_t factor) {
  const ir::For& loop = *ir::as<ir::For>(stmt);
  const auto nearby = [&](const checker::Instance& a, const checker::Instance& b) {
    if (!a.access().is_write || b.access().is_write || a.access().private_depth > 0)
      return ir::boolean(false);
    const Expr distance = a[loop.counter] - b[loop.counter];
    return ir::all_of({distance<factor, distance> - factor});
  };
  checker::Verdict verdict =
      checker::no_conflict(context, {stmt}, {stmt}, nearby,
                           "an iteration that runs twice would read another value the second time");
  if (!verdict) return verdict;
  return checker::holds(context,
                        ir::any_of({loop.upper <= loop.lower, loop.upper - loop.lower >= factor}),
                        {"bounds", "the loop could be shorter than one tile", stmt->origin.where});
}

List split(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["loop"]);
  const ir::Stmt& stmt = site.stmt();
  const ir::For& loop = *ir::as<ir::For>(stmt);
  const std::int64_t factor = args.integer("factor");
  const std::string tail = args.text("tail", "guard");
  if (factor < 1 || factor > kLargestFactor)
    fail(Problem::BadInput, fmt::format("the factor must be from 1 to {}", kLargestFactor));
  if (tail != "guard" && tail != "cut" && tail != "perfect" && tail != "overlap" &&
      tail != "blend") {
    fail(Problem::BadInput,
         fmt::format(
             R"(there is no tail "{}"; there are "guard", "cut", "perfect", "overlap" and "blend")",
             tail));
  }
  rw.intend(fmt::format("split {} by {} with the tail \"{}\"", quoted(stmt), factor, tail));

  const Expr count = loop.upper - loop.lower;
  if (tail == "overlap") rw.require(can_repeat(rw.context(site), stmt, factor));
  if (tail == "perfect") {
    rw.require(
        checker::holds(rw.context(site), ir::any_of({count <= 0, ir::eq(count % factor, 0)}),
                       {"bounds", "some iterations would be left over", stmt->origin.where}));
  }

  // Division truncates, so a negative count gives no tiles and no rest.
  const ir::Sym tile = ir::make_counter(args.text("outer", loop.counter->name + "o"));
  const ir::Sym place = ir::make_counter(args.text("inner", loop.counter->name + "i"));
  const bool moves_back = tail == "overlap" || tail == "blend";
  const Expr tiles = (tail == "guard" || moves_back ? count + (factor - 1) : count) / factor;
  const Expr aligned = ir::var(tile) * factor;
  const Expr start = moves_back ? ir::min(aligned, count - factor) : aligned;
  const Expr width = tail == "guard" ? ir::min(factor, count - aligned) : Expr(factor);
  const auto body_at = [&](const ir::Block& body, const Expr& offset) {
    return ir::substitute(body, {{loop.counter, loop.lower + offset}});
  };
  ir::Block body = body_at(loop.body, start + ir::var(place));
  if (tail == "blend") body = {rw.make(ir::If{ir::var(place) >= aligned - start, body}, stmt)};
  const ir::Stmt inner = rw.make(ir::For{.counter = place,
                                         .lower = 0,
                                         .upper = width,
                                         .body = body,
                                         .pragma = ir::inner_pragma(loop)},
                                 stmt);
  const ir::Stmt outer = ir::with_node(stmt, ir::For{.counter = tile,
                                                     .lower = 0,
                                                     .upper = tiles,
                                                     .body = {inner},
                                                     .level = loop.level,
                                                     .label = loop.label,
                                                     .pragma = ir::outer_pragma(loop)});
  if (tail != "cut") {
    rw.replace(site, {outer});
    return {handle(outer), handle(inner)};
  }
  const ir::Sym left = ir::make_counter(loop.counter->name + "t");
  const ir::Stmt rest = rw.make(
      ir::For{left, 0, count % factor, body_at(rw.copy(loop.body), tiles * factor + ir::var(left))},
      stmt);
  rw.replace(site, {outer, rest});
  return {handle(outer), handle(inner), handle(rest)};
}

}  // namespace

Primitive split_primitive() {
  return Primitive{"split", split,
                   "Turn a loop `i` into a loop `io` over tiles and a loop `ii` within a tile."}
      .param("loop", Kind::Loop, "its handle goes to the outer loop")
      .param("factor", Kind::Integer, "iterations in a tile")
      .option("tail", Kind::Name,
              "for what is left over: `\"guard\"` (default) shortens the last tile; `\"cut\"` adds "
              "a loop `it` after the tiles; `\"perfect\"` proves that nothing is; `\"overlap\"` "
              "moves the last tile back, running some iterations twice; `\"blend\"` moves it back "
              "and skips those")
      .option("outer", Kind::Name, "the outer counter")
      .option("inner", Kind::Name, "the inner counter")
      .returns(
          "the outer loop, the inner loop and, for `\"cut\"`, the tail loop; nil for one that can "
          "never run");
}

}  // namespace lw::rewrites
