#include <fmt/core.h>

#include "checker/dependence.h"
#include "checker/reduction.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

List swap_statements(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["first"]);
  const ir::Stmt& first = site.stmt();
  const ir::Stmt second = rw.site(args["second"]).stmt();
  rw.intend(fmt::format("swap {} and {}", quoted(first), quoted(second)));
  if (site.after().empty() || site.after().front() != second)
    rw.unsupported("this does not directly follow the first", second);
  if (ir::as<ir::Return>(second) != nullptr) rw.unsupported("nothing can follow a return", second);
  const auto* alloc = ir::as<ir::Alloc>(first);
  if (alloc != nullptr && ir::mentions(ir::Block{second}, alloc->buffer)) {
    rw.require(checker::refuted(
        {"scope", quoted(first) + " would be used before it is declared", second->origin.where}));
  }

  const checker::Commutation proof =
      checker::commute(rw.context(site), {first}, {second},
                       [](const auto&, const auto&) { return ir::boolean(true); });
  rw.require(proof.verdict);

  rw.replace(site, checker::with_wrapping({second, first}, proof.reductions), 2);
  return {};
}

}  // namespace

Primitive swap_primitive() {
  return Primitive{"swap", swap_statements, "Exchange two adjacent statements."}
      .param("first", Kind::Statement, "a loop, an `if` or a simple statement")
      .param("second", Kind::Statement, "directly follows the first");
}

}  // namespace lw::rewrites
