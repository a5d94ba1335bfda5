#include <fmt/core.h>

#include "checker/dependence.h"
#include "checker/reduction.h"
#include "ir/polynomial.h"
#include "ir/print.h"
#include "rewrites/loops.h"
#include "rewrites/primitives/all.h"

namespace lw::rewrites {
namespace {

using checker::Instance;
using ir::Expr;

/// A map of a finite range into itself that sends no two values to one reaches every value.
void require_permutation(const Rewrite& rw, const checker::Context& context, const ir::Stmt& stmt,
                         const Expr& value) {
  const ir::For& loop = loop_of(stmt);
  const checker::Context inside = context.inside(ir::Enclosure{stmt});
  const std::string text = ir::to_string(value);
  rw.require(checker::holds(
      inside, ir::all_of({loop.lower <= value, value < loop.upper}),
      {"bounds", fmt::format("'{}' would leave the loop's range", text), stmt->origin.where}));
  const Expr later = ir::var(ir::make_symbol(*loop.counter));
  rw.require(checker::never(
      inside,
      {ir::var(loop.counter) < later, later < loop.upper,
       ir::eq(value, ir::substitute(value, {{loop.counter, later}}))},
      {"bounds", fmt::format("'{}' would take one value twice", text), stmt->origin.where}));
}

List reindex(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["loop"]);
  const ir::Stmt& stmt = site.stmt();
  const ir::For& loop = loop_of(stmt);
  std::vector<ir::Sym> scope = rw.scope(site);
  scope.push_back(loop.counter);
  const Expr value = parse_about(loop, args.text("value"), scope);
  rw.intend(fmt::format("put '{}' in the place of {}", ir::to_string(value), quoted(stmt)));

  ir::For changed = loop;
  changed.counter = ir::make_counter(args.text("name", loop.counter->name));
  const auto value_at = [&](const Expr& counter) {
    return ir::substitute(value, {{loop.counter, counter}});
  };
  changed.body = ir::substitute(loop.body, {{loop.counter, value_at(ir::var(changed.counter))}});

  const checker::Context context = rw.context(site);
  const auto line = ir::Polynomial(value).linear_in(loop.counter);
  const std::int64_t slope = line ? line->slope.constant().value_or(0) : 0;
  checker::Commutation proof;
  if (slope == 1) {
    changed.lower = loop.lower - line->rest.expr();
    changed.upper = loop.upper - line->rest.expr();
  } else if (slope == -1) {
    changed.lower = line->rest.expr() - loop.upper + 1;
    changed.upper = line->rest.expr() - loop.lower + 1;
    proof = checker::commute(context, {stmt}, {stmt}, [&](const Instance& a, const Instance& b) {
      return a[loop.counter] < b[loop.counter];
    });
  } else {
    require_permutation(rw, context, stmt, value);
    const ir::Block permuted = {ir::with_node(stmt, changed)};
    proof = checker::commute(context, permuted, permuted, [&](const auto& a, const auto& b) {
      const Expr x = a[changed.counter];
      const Expr y = b[changed.counter];
      return ir::all_of({value_at(x) < value_at(y), y < x});
    });
  }
  rw.require(proof.verdict);

  rw.replace(site, checker::with_wrapping({ir::with_node(stmt, changed)}, proof.reductions));
  return {handle(stmt)};
}

}  // namespace

Primitive reindex_primitive() {
  return Primitive{"reindex", reindex,
                   "Put an expression in the place of a loop's counter. If that is the counter or "
                   "its negation plus an offset, the bounds follow. Any other must be proved to "
                   "permute the loop's range."}
      .param("loop", Kind::Loop, "runs the same iterations, perhaps in another order")
      .param("value", Kind::Text,
             "the old counter in terms of the new, such as `\"i - 2\"` or `\"i % 4 * 4 + i / 4\"`; "
             "`_first` and `_last` are the old counter's first and last values")
      .option("name", Kind::Name, "a new name for the counter")
      .returns("the loop");
}

}  // namespace lw::rewrites
