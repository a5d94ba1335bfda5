#include <fmt/core.h>

#include "checker/bounds.h"
#include "ir/simplify.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

constexpr std::int64_t kMostCopies = 1024;
constexpr std::size_t kMostStatements = 20000;

List ask_compiler(Rewrite& rw, const ir::Site& site, std::int64_t times) {
  if (times < 1 || times > kMostCopies)
    fail(Problem::BadInput, fmt::format("the hint must be from 1 to {}", kMostCopies));
  ir::For loop = *ir::as<ir::For>(site.stmt());
  if (loop.level != ir::Level::Serial) rw.unsupported("a parallel loop takes no hint", site.stmt());
  loop.unroll_hint = static_cast<int>(times);
  rw.replace(site, {ir::with_node(site.stmt(), std::move(loop))});
  return {};
}

List unroll(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["loop"]);
  const ir::Stmt& stmt = site.stmt();
  const ir::For& loop = *ir::as<ir::For>(stmt);
  rw.intend("unroll " + quoted(stmt));
  if (args.has("hint")) return ask_compiler(rw, site, args.integer("hint"));

  const ir::Expr count = ir::simplify(loop.upper - loop.lower);
  const auto copies = checker::largest_value(rw.context(site), count, kMostCopies);
  if (!copies)
    rw.unsupported(fmt::format("it may run more than {} times", kMostCopies), stmt,
                   "k:split makes an inner loop of a fixed length");
  if (static_cast<std::size_t>(*copies) * ir::count_statements(loop.body) > kMostStatements) {
    rw.unsupported(fmt::format("that would make more than {} statements", kMostStatements), stmt);
  }

  const ir::Block bare = ir::transform_stmts(
      loop.body, [](const ir::Stmt& inner) { return ir::with_comments(inner, {}); });
  ir::Block unrolled;
  for (std::int64_t i = 0; i < *copies; ++i) {
    ir::Block body =
        ir::substitute(i == 0 ? loop.body : rw.copy(bare), {{loop.counter, loop.lower + i}});
    if (!rw.context(site).surely(count > i))
      body = {rw.make(ir::If{count > i, std::move(body)}, stmt)};
    unrolled = ir::concat(std::move(unrolled), body);
  }
  if (!unrolled.empty()) unrolled.front() = inheriting_comments(unrolled.front(), stmt);
  rw.replace(site, unrolled);
  return {};
}

}  // namespace

Primitive unroll_primitive() {
  return Primitive{
      "unroll", unroll,
      "Replace a loop by a copy of its body for each iteration. If the trip count only has a "
      "constant limit, the copies that may not run are put under conditions."}
      .param("loop", Kind::Loop, "handles inside it go to the first copy")
      .option("hint", Kind::Integer,
              "keep the loop, and ask the compiler to unroll it this many times");
}

}  // namespace lw::rewrites
