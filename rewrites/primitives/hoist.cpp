#include <fmt/core.h>

#include <algorithm>

#include "checker/dependence.h"
#include "checker/idempotence.h"
#include "checker/program.h"
#include "ir/simplify.h"
#include "ir/unit.h"
#include "rewrites/loops.h"
#include "rewrites/primitives/all.h"

namespace lw::rewrites {
namespace {

using checker::Instance;

/// A block, parted around the neighbouring statements that leave it.
struct Parted {
  ir::Block declarations;  ///< Those that leave, or that the leaving statements use.
  ir::Block leaving;
  ir::Block before;
  ir::Block staying;  ///< Starts with `before`.
};

Parted part(const ir::Site& first, const ir::Site& last) {
  Parted parted;
  for (std::size_t i = first.position; i <= last.position; ++i) {
    const ir::Stmt& stmt = first.siblings[i];
    (ir::as<ir::Alloc>(stmt) != nullptr ? parted.declarations : parted.leaving).push_back(stmt);
  }
  ir::Block used;
  for (const ir::Stmt& stmt : first.before()) {
    const auto* alloc = ir::as<ir::Alloc>(stmt);
    (alloc != nullptr && ir::mentions(parted.leaving, alloc->buffer) ? used : parted.before)
        .push_back(stmt);
  }
  parted.declarations = ir::concat(std::move(used), parted.declarations);
  parted.staying = ir::concat(parted.before, last.after());
  return parted;
}

/// Whether the leaving statements cannot trap, and set only scalars that were declared beside them.
bool is_harmless(const Parted& parted) {
  return std::ranges::all_of(parted.leaving, [&](const ir::Stmt& stmt) {
    const auto* assign = ir::as<ir::Assign>(stmt);
    return assign != nullptr && assign->index.empty() && !ir::can_trap(assign->value) &&
           std::ranges::any_of(parted.declarations, [&](const ir::Stmt& alloc) {
             return ir::as<ir::Alloc>(alloc)->buffer == assign->buffer;
           });
  });
}

/// Whether they only write settings, and may do so at `site` whatever the conditions inside it.
bool only_configures(const Rewrite& rw, const ir::Site& site, const Parted& parted) {
  return std::ranges::all_of(parted.leaving, [&](const ir::Stmt& stmt) {
    return ir::is_configuration(stmt) && checker::callable(rw.context(site), stmt);
  });
}

/// Puts the leaving statements before `rest`, under `condition` if they need it, and gives what
/// they have become.
ir::Block put_before(Rewrite& rw, const ir::Site& site, const Parted& parted,
                     const ir::Expr& condition, const ir::Block& rest) {
  ir::Block moved = parted.leaving;
  if (!is_harmless(parted) && !only_configures(rw, site, parted) &&
      !rw.context(site).surely(condition))
    moved = {rw.make(ir::If{ir::simplify(condition), moved}, site.stmt())};
  rw.replace(site, ir::concat(ir::concat(parted.declarations, moved), rest));
  return moved;
}

ir::Block leave_branch(Rewrite& rw, const ir::Site& first, const Parted& parted) {
  const ir::Enclosure& enclosure = first.path.back();
  const ir::Expr condition = checker::condition_inside(enclosure);
  for (const ir::Sym& buffer : ir::written_buffers(parted.leaving)) {
    if (ir::mentions(condition, buffer)) {
      rw.unsupported(
          fmt::format("the condition would be tested again after '{}' has changed", buffer->name),
          enclosure.owner);
    }
  }
  rw.require(checker::no_conflict(
      rw.context(first), parted.before, parted.leaving,
      [](const Instance&, const Instance&) { return ir::boolean(true); },
      "it would overtake a statement that uses the same element"));

  ir::If rest = *ir::as<ir::If>(enclosure.owner);
  (enclosure.in_else ? rest.otherwise : rest.then) = parted.staying;
  return put_before(rw, rw.site(handle(enclosure.owner)), parted, condition,
                    {ir::with_node(enclosure.owner, std::move(rest))});
}

void require_invariant(const Rewrite& rw, const ir::Site& site, const Parted& parted) {
  const ir::Stmt& owner = site.stmt();
  const ir::For& loop = loop_of(owner);
  for (const ir::Stmt& stmt : parted.leaving) {
    if (ir::mentions(ir::Block{stmt}, loop.counter)) {
      rw.require(checker::refuted(
          {"dependence", "it depends on the counter " + quoted(owner), stmt->origin.where}));
    }
  }
  const checker::Context context = rw.context(site);
  const auto overwritten = [](const Instance&, const Instance& b) {
    return ir::boolean(b.access().is_write);
  };
  const auto read_first = [&](const Instance&, const Instance& b) {
    return ir::eq(b[loop.counter], loop.lower);
  };
  rw.require(checker::idempotent(context, parted.leaving));
  rw.require(checker::no_conflict(context, parted.leaving, {ir::with_body(owner, parted.staying)},
                                  overwritten, "the loop writes an element that it uses"));
  rw.require(checker::no_conflict(context, parted.leaving, {ir::with_body(owner, parted.before)},
                                  read_first,
                                  "the first iteration reads an element before it is written"));
}

/// Gives what must leave the next enclosure: nothing if this was the last.
ir::Block leave_loop(Rewrite& rw, const ir::Stmt& owner, const Parted& parted, bool is_last) {
  const ir::Site site = rw.site(handle(owner));
  require_invariant(rw, site, parted);
  const ir::Expr runs = loop_of(owner).lower < loop_of(owner).upper;
  ir::Block rest;
  if (!parted.staying.empty()) rest = {ir::with_body(owner, parted.staying)};
  if (!is_last) return put_before(rw, site, parted, runs, rest);

  ir::Block all = ir::concat(ir::concat(parted.declarations, parted.leaving), rest);
  if (!only_configures(rw, site, parted) && !rw.context(site).surely(runs))
    all = {rw.make(ir::If{runs, all}, owner)};
  rw.replace(site, all);
  return {};
}

ir::Stmt outermost_to_leave(const Rewrite& rw, const ir::Site& site, const Arguments& args) {
  const ir::Stmt named = args.has("out_of") ? rw.site(args["out_of"]).stmt() : nullptr;
  for (auto around = site.path.rbegin(); around != site.path.rend(); ++around) {
    if (named ? around->owner == named : ir::as<ir::For>(around->owner) != nullptr)
      return around->owner;
  }
  if (named) fail(Problem::BadInput, quoted(site.stmt()) + " is not inside " + quoted(named));
  rw.unsupported("it is in no loop", site.stmt());
}

List hoist(Rewrite& rw, const Arguments& args) {
  ir::Site first = rw.site(args["statement"]);
  ir::Site last = args.has("through") ? rw.site(args["through"]) : first;
  if (last.siblings != first.siblings || last.position < first.position)
    fail(Problem::BadInput, "'through' must be a later statement of the same block");
  rw.intend("hoist " + quoted(first.stmt()));
  const ir::StmtId goal = outermost_to_leave(rw, first, args)->id;
  if (part(first, last).leaving.empty())
    rw.unsupported("it is a declaration", first.stmt(), "k:move moves those");

  for (;;) {
    const ir::Stmt owner = first.parent();
    const ir::Block moved = ir::as<ir::For>(owner) != nullptr
                                ? leave_loop(rw, owner, part(first, last), owner->id == goal)
                                : leave_branch(rw, first, part(first, last));
    if (owner->id == goal) return {};
    const auto next_first = rw.schedule().find({moved.front()->id});
    const auto next_last = rw.schedule().find({moved.back()->id});
    if (!next_first || !next_last || next_first->siblings != next_last->siblings)
      rw.unsupported("it turns out never to run, or to test what is known", first.stmt());
    first = *next_first;
    last = *next_last;
  }
}

}  // namespace

Primitive hoist_primitive() {
  return Primitive{"hoist", hoist,
                   "Run a statement once, before its loop; under a condition if the loop may be "
                   "empty. It takes along the conditions around it, unless it only sets a scalar "
                   "of its own block and cannot trap, or only writes settings."}
      .param("statement", Kind::Statement, "one that does the same in every iteration")
      .option("through", Kind::Statement, "the last of several neighbours that go together")
      .option("out_of", Kind::Statement,
              "the outermost loop or `if` to leave; the nearest loop by default");
}

}  // namespace lw::rewrites
