#include <algorithm>
#include <unordered_set>

#include "checker/dependence.h"
#include "rewrites/loops.h"
#include "rewrites/primitives/all.h"

namespace lw::rewrites {
namespace {

using checker::Instance;

/// Requires that the condition of `stmt` has one value all through the loop at `site`.
void require_steady(const Rewrite& rw, const ir::Site& site, const ir::Stmt& stmt) {
  const ir::Stmt& loop = site.stmt();
  const ir::Expr& condition = ir::as<ir::If>(stmt)->condition;
  if (ir::mentions(condition, loop_of(loop).counter)) {
    rw.require(checker::refuted(
        {"dependence", "it depends on the counter " + quoted(loop), stmt->origin.where},
        "k:cut parts a loop where a test of its counter changes"));
  }
  ir::walk({loop}, [&](const ir::Stmt& inner) {
    const auto* alloc = ir::as<ir::Alloc>(inner);
    if (alloc != nullptr && ir::mentions(condition, alloc->buffer)) {
      rw.require(checker::refuted(
          {"scope", quoted(inner) + " is declared inside the loop", stmt->origin.where},
          "k:hoist its definition first"));
    }
  });
  rw.require(checker::no_conflict(
      rw.context(site), {ir::with_node(stmt, ir::If{condition})}, {loop},
      [](const Instance&, const Instance&) { return ir::boolean(true); },
      "the loop writes an element that the condition reads"));
}

/// A copy of `loop` in which the statements of `own` stay themselves, since they have no other.
ir::Stmt copy_around(Rewrite& rw, const ir::Stmt& loop, const ir::Block& own) {
  ir::Block originals;
  ir::transform_stmts({loop}, [&](const ir::Stmt& stmt) { return originals.emplace_back(stmt); });
  std::unordered_set<ir::StmtId> kept;
  ir::walk(own, [&](const ir::Stmt& stmt) { kept.insert(stmt->id); });
  auto next = originals.begin();
  const auto restore = [&](const ir::Stmt& copy) {
    const ir::Stmt& original = *next++;
    return kept.contains(original->id) ? ir::with_node(original, copy->node) : copy;
  };
  return ir::transform_stmts({plain_copy(rw, loop)}, restore).front();
}

/// The inverse: the `if` at `site` goes inside the loop that it holds.
List sink(Rewrite& rw, const ir::Site& site, const ir::Stmt& loop) {
  const ir::Stmt& stmt = site.stmt();
  const ir::If& branch = *ir::as<ir::If>(stmt);
  rw.intend("move " + quoted(stmt) + " into " + quoted(loop));
  if (branch.then != ir::Block{loop} || !branch.otherwise.empty())
    rw.unsupported(quoted(loop) + " is not the only thing inside it", stmt);
  if (ir::can_trap(loop_of(loop).upper - loop_of(loop).lower)) {
    rw.require(
        checker::refuted({"trap", "these bounds would be evaluated even where the condition fails",
                          loop->origin.where}));
  }
  const ir::Stmt swapped =
      ir::with_body(loop, {ir::with_node(stmt, ir::If{branch.condition, loop_of(loop).body})});
  require_steady(rw, ir::locate(ir::splice(site, 1, {swapped}), loop->id).value(), stmt);
  rw.replace(site, {swapped});
  return {handle(loop)};
}

List unswitch(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["statement"]);
  const ir::Stmt& stmt = site.stmt();
  const auto* branch = ir::as<ir::If>(stmt);
  if (branch == nullptr) fail(Problem::BadInput, quoted(stmt) + " is not an if");
  if (args.has("into")) return sink(rw, site, rw.site(args["into"]).stmt());
  rw.intend("move " + quoted(stmt) + " out of its loop");
  const auto around = std::find_if(site.path.rbegin(), site.path.rend(), [](const auto& enclosure) {
    return ir::as<ir::For>(enclosure.owner) != nullptr;
  });
  if (around == site.path.rend()) rw.unsupported("it is in no loop", stmt);
  const ir::Stmt& loop = around->owner;
  const ir::Site outside = rw.site(handle(loop));
  require_steady(rw, outside, stmt);

  // What can trap may be evaluated only if the first iteration would have done so.
  ir::Expr condition = branch->condition;
  if (ir::can_trap(condition)) {
    if (site.parent() != loop) {
      rw.require(checker::refuted(
          {"trap", "it would be evaluated even where the condition around it fails",
           stmt->origin.where},
          "k:unswitch that condition first"));
    }
    condition = ir::all_of({loop_of(loop).lower < loop_of(loop).upper, condition});
  }

  const auto taking = [&](const ir::Block& side) {
    const ir::Stmt version = ir::locate(ir::splice(site, 1, side), loop->id).value().stmt();
    return loop_of(version).body.empty() ? ir::Block() : ir::Block{version};
  };
  const ir::Block then = taking(branch->then);
  ir::Block otherwise = taking(branch->otherwise);
  if (!otherwise.empty()) otherwise = {copy_around(rw, otherwise.front(), branch->otherwise)};
  rw.replace(outside, {ir::with_node(stmt, ir::If{condition, then, otherwise})});
  return {handle(loop), handle(otherwise.empty() ? nullptr : otherwise.front())};
}

}  // namespace

Primitive unswitch_primitive() {
  return Primitive{"unswitch", unswitch,
                   "Move an `if` out of the nearest loop around it, with a copy of the loop in "
                   "each branch. Repeat it to leave more loops."}
      .param("statement", Kind::Statement, "an `if` whose condition the loop does not change")
      .option("into", Kind::Loop,
              "do the inverse: move the `if` into this loop, which is all that it holds")
      .returns(
          "the loop in the first branch, which keeps its handles, and the one in the `else`; nil "
          "for one that would do nothing");
}

}  // namespace lw::rewrites
