#include "rewrites/primitives/fission.h"

#include <fmt/core.h>

#include "checker/dependence.h"
#include "checker/reduction.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

struct Halves {
  ir::Block first;
  ir::Block second;
};

/// Cuts the block that holds `site` after its statement, which has itself become `inner`.
Halves cut_block(const Rewrite& rw, const ir::Site& site, const Halves& inner) {
  Halves halves{{}, ir::concat(inner.second, site.after())};
  const ir::Block front = ir::concat(site.before(), inner.first);
  ir::Block moved;
  for (const ir::Stmt& stmt : front) {
    const auto* alloc = ir::as<ir::Alloc>(stmt);
    const bool is_needed_later = alloc != nullptr && ir::mentions(halves.second, alloc->buffer);
    if (is_needed_later && ir::mentions(front, alloc->buffer)) {
      rw.require(checker::refuted(
          {"scope", fmt::format("{} is used on both sides of the cut", quoted(stmt)),
           stmt->origin.where},
          fmt::format("k:expand(\"{}\") first gives each iteration its own", alloc->buffer->name)));
    }
    (is_needed_later ? moved : halves.first).push_back(stmt);
  }
  halves.second = ir::concat(moved, halves.second);
  return halves;
}

/// Gives each half of a branch its own copy of the condition.
Halves cut_branch(Rewrite& rw, const ir::Enclosure& enclosure, const Halves& inner) {
  const ir::If& branch = *ir::as<ir::If>(enclosure.owner);
  const ir::If first = enclosure.in_else ? ir::If{branch.condition, branch.then, inner.first}
                                         : ir::If{branch.condition, inner.first};
  const ir::If second = enclosure.in_else
                            ? ir::If{ir::negation(branch.condition), inner.second}
                            : ir::If{branch.condition, inner.second, branch.otherwise};
  if (second.then.empty() && second.otherwise.empty()) return {{enclosure.owner}, {}};
  for (const ir::Sym& buffer : ir::written_buffers(ir::concat(first.then, first.otherwise))) {
    if (ir::mentions(branch.condition, buffer))
      rw.unsupported(
          fmt::format("the condition would be tested again after '{}' has changed", buffer->name),
          enclosure.owner);
  }
  return {{ir::with_node(enclosure.owner, first)}, {rw.make(second, enclosure.owner)}};
}

List fission(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["statement"]);
  rw.intend("split the loop after " + quoted(site.stmt()));
  const auto [first, second] = split_loop_after(rw, site);
  return {handle(first), handle(second)};
}

}  // namespace

std::pair<ir::Stmt, ir::Stmt> split_loop_after(Rewrite& rw, ir::Site site) {
  const ir::Stmt last = site.stmt();
  Halves halves{{last}, {}};
  for (;;) {
    if (site.path.empty()) rw.unsupported("it is in no loop", last);
    halves = cut_block(rw, site, halves);
    const ir::Enclosure enclosure = site.path.back();
    site = rw.site(handle(enclosure.owner));
    if (ir::as<ir::For>(enclosure.owner) != nullptr) break;
    halves = cut_branch(rw, enclosure, halves);
  }
  const ir::Stmt& stmt = site.stmt();
  if (halves.second.empty()) rw.unsupported("nothing follows it in the loop", last);

  const ir::For& loop = *ir::as<ir::For>(stmt);
  ir::For later = loop;
  later.counter = ir::make_symbol(*loop.counter);
  later.body = ir::substitute(halves.second, {{loop.counter, ir::var(later.counter)}});
  later.label.clear();
  const ir::Stmt first = ir::with_body(stmt, halves.first);
  const ir::Stmt second = rw.make(later, stmt);

  // The second half of an iteration now waits for the first halves of all later ones.
  const checker::Commutation proof = checker::commute(
      rw.context(site), {second}, {first},
      [&](const auto& a, const auto& b) { return a[later.counter] < b[loop.counter]; });
  rw.require(proof.verdict);

  rw.replace(site, checker::with_wrapping({first, second}, proof.reductions));
  return {first, second};
}

Primitive fission_primitive() {
  return Primitive{"fission", fission,
                   "Split the enclosing loop into two, and any conditions in between with it."}
      .param("statement", Kind::Statement, "the last statement of the first loop")
      .returns("the two loops");
}

}  // namespace lw::rewrites
