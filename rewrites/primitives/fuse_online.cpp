#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "checker/coverage.h"
#include "checker/dependence.h"
#include "checker/eager.h"
#include "checker/online_softmax.h"
#include "rewrites/loops.h"
#include "rewrites/primitives/all.h"

namespace lw::rewrites {
namespace {

using ir::Expr;

/// Perfectly nested loops around one assignment, or that assignment alone.
struct Fill {
  ir::Stmt nest;
  checker::Access write;

  Expr element() const { return ir::load(write.buffer, write.index); }
};

void require_plain(const Rewrite& rw, const ir::Block& block) {
  ir::walk(block, [&](const ir::Stmt& stmt) {
    if (ir::as<ir::Call>(stmt) != nullptr) rw.unsupported("this is an instruction already", stmt);
  });
}

/// What sets every element of `sum` that `second` adds to, once, to zero.
Fill zeroing_of(const Rewrite& rw, const ir::Site& first, const ir::Stmt& second,
                const ir::Sym& sum) {
  const ir::Block before = first.before();
  const auto last = std::find_if(before.rbegin(), before.rend(), [&](const ir::Stmt& stmt) {
    return ir::mentions(ir::Block{stmt}, sum);
  });
  const checker::Concern concern{
      "value",
      fmt::format("'{}' must be set to zero before the first loop, in the same block", sum->name),
      second->origin.where};
  const std::vector<checker::Access> uses =
      last != before.rend() ? checker::accesses({*last}) : std::vector<checker::Access>();
  const auto* value = uses.size() == 1 && uses[0].is_write
                          ? ir::as<ir::Assign>(uses[0].stmt)->value.as<ir::Real>()
                          : nullptr;
  if (value == nullptr || value->value != 0) rw.require(checker::refuted(concern));
  require_plain(rw, {*last});

  checker::Context context = rw.context(first);
  for (const checker::Access& update : checker::accesses_to({second}, sum))
    rw.require(checker::covered(context, update, uses, concern));
  for (const ir::Enclosure& enclosure : uses[0].path) {
    if (ir::as<ir::For>(enclosure.owner) != nullptr)
      rw.require(checker::independent(context, enclosure.owner));
    context = context.inside(enclosure);
  }
  return {*last, uses[0]};
}

/// The same nest, with another value under a condition.
ir::Stmt refill(Rewrite& rw, const Fill& fill, const Expr& condition, const Expr& value) {
  const ir::Block changed = ir::transform_stmts({fill.nest}, [&](const ir::Stmt& stmt) {
    if (stmt->id != fill.write.stmt->id) return stmt;
    const ir::Assign assign{fill.write.buffer, fill.write.index, value};
    return rw.make(ir::If{condition, {ir::with_node(stmt, assign)}}, stmt);
  });
  return plain_copy(rw, changed.front());
}

/// Holds only if `loop`, given that it runs at all, adds to the element.
Expr has_terms(const ir::Stmt& loop, const Fill& fill) {
  const ir::For& range = loop_of(loop);
  // Loaded bounds tell of no iteration but the first.
  const ir::Block known = ir::can_trap(range.upper - range.lower) ? range.body : ir::Block{loop};
  return ir::substitute(
      checker::touched(checker::accesses_to(known, fill.write.buffer), fill.write.index, false),
      {{range.counter, range.lower}});
}

void require_unread_afterwards(const Rewrite& rw, const ir::Site& second, const ir::Sym& weight) {
  bool is_near = false;
  ir::walk(second.siblings, [&](const ir::Stmt& stmt) {
    is_near = is_near || (ir::as<ir::Alloc>(stmt) && ir::as<ir::Alloc>(stmt)->buffer == weight);
  });
  if (is_near && !ir::mentions(second.after(), weight)) return;
  rw.require(checker::refuted(
      {"value",
       fmt::format("'{}' would hold values of different scales, so it must be a local of this "
                   "block that nothing uses afterwards",
                   weight->name),
       second.stmt()->origin.where}));
}

ir::Sym scalar_like(const ir::Symbol& model, std::string name) {
  return ir::make_symbol({.name = std::move(name),
                          .role = ir::Role::Local,
                          .type = model.type,
                          .spelling = model.spelling,
                          .where = model.where,
                          .is_scratch = true});
}

List fuse_online(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["first"]);
  const ir::Site next = rw.site(args["second"]);
  const ir::Stmt declaration = rw.site(args["maximum"]).stmt();
  const ir::Stmt& first = site.stmt();
  const ir::Stmt& second = next.stmt();
  const ir::Sym top = ir::as<ir::Alloc>(declaration)->buffer;
  rw.intend(
      fmt::format("fuse {} and {} with a running '{}'", quoted(first), quoted(second), top->name));
  if (top->rank() != 0 || !ir::is_float(top->type) || ir::is_half(top->type))
    rw.unsupported("the maximum must be one float or double", declaration);
  require_neighbours(rw, site, second);
  require_plain(rw, {first, second});
  if (!checker::is_set(rw.entry(), site, ir::load(top, {})))
    rw.unsupported(fmt::format("'{}' must have a value before this loop", top->name), first);
  const checker::Context context = rw.context(site);
  const ir::For& a = loop_of(first);
  const ir::For& b = loop_of(second);
  rw.require(checker::holds(context,
                            ir::all_of({ir::eq(a.lower, b.lower), ir::eq(a.upper, b.upper)}),
                            {"bounds", "the loops have different ranges", second->origin.where}));

  const checker::OnlineSoftmax proof = checker::online_softmax(context, first, second, top);
  rw.require(proof.verdict);
  for (const ir::Sym& weight : proof.weights) require_unread_afterwards(rw, next, weight);
  if (proof.sums.empty())
    rw.unsupported(fmt::format("it adds up no exp(x - {})", top->name), second);
  std::vector<Fill> fills;
  for (const ir::Sym& sum : proof.sums) fills.push_back(zeroing_of(rw, site, second, sum));

  const ir::Sym shift = scalar_like(*top, "shift");
  const ir::Stmt shifted = ir::redirect({second}, top, shift, std::identity()).front();
  // An iteration of the second loop now overtakes all later iterations of the first.
  rw.require(checker::no_conflict(
      context, {first}, {shifted},
      [&](const auto& x, const auto& y) { return x[a.counter] > y[b.counter]; },
      "the loops would use an element in another order"));
  if (!rw.kernel().allows(ir::OptIn::Approximate)) {
    rw.require(checker::refuted(
        {"rounding", "rescaled sums are equal only as real numbers", second->origin.where},
        "k:allow(\"approximate\") permits this, and may change the result"));
  }

  const auto make = [&](ir::StmtKind node) { return rw.make(std::move(node), second); };
  const auto read = [](const ir::Sym& scalar) { return ir::load(scalar, {}); };
  const ir::Sym previous = scalar_like(*top, "old_shift");
  const ir::Sym factor = scalar_like(*top, "rescale");
  const Expr ratio = ir::op(ir::OpKind::Exp, {read(previous) - read(shift)});
  ir::Block body =
      ir::concat(a.body, {make(ir::Alloc{previous}), make(ir::Assign{previous, {}, read(shift)}),
                          make(ir::Assign{shift, {}, ir::max(read(top), read(previous))}),
                          make(ir::Alloc{factor}), make(ir::Assign{factor, {}, ratio})});
  ir::Block spoiled;
  for (const Fill& fill : fills) {
    const ir::Type type = fill.element().type();
    body.push_back(
        refill(rw, fill, ir::boolean(true), fill.element() * ir::cast(type, read(factor))));
    spoiled.push_back(
        refill(rw, fill, has_terms(second, fill), ir::cast(type, read(top) - read(top))));
  }
  ir::Block added = ir::substitute(loop_of(shifted).body, {{b.counter, ir::var(a.counter)}});
  added.front() = inheriting_comments(added.front(), second);

  // The shift stays finite, so that a leading run of -inf adds zeros and no NaN. The original has
  // those NaN only if the maximum ends as -inf.
  const Expr lowest = ir::real(top->type, top->type == ir::Type::F32 ? -FLT_MAX : -DBL_MAX);
  ir::Block result = {make(ir::Alloc{shift}), make(ir::Assign{shift, {}, lowest}),
                      ir::with_body(first, ir::concat(std::move(body), added))};
  if (!rw.kernel().allows(ir::OptIn::Finite)) {
    const Expr is_lost = ir::eq(read(top), ir::real(top->type, -HUGE_VAL));
    result.push_back(make(ir::If{ir::all_of({a.lower < a.upper, is_lost}), spoiled}));
  }
  rw.replace(site, result, 2);
  rw.merge(second, first);
  // That the sums are still zero rests on arrays being apart, which only the region's guard tests.
  // So what zeroes them is renewed, and the region then reaches back to it.
  for (const Fill& fill : fills)
    rw.replace(rw.site(handle(fill.nest)), {ir::with_node(fill.nest, fill.nest->node)});
  return {handle(first)};
}

}  // namespace

Primitive fuse_online_primitive() {
  return Primitive{"fuse_online", fuse_online,
                   "Merge a loop that finds a maximum with one that sums `exp(x - maximum)` times "
                   "anything, by rescaling the sums as the maximum rises: "
                   "[online softmax](algebra.md#online-softmax). It needs `approximate`."}
      .param("first", Kind::Loop, "keeps its counter")
      .param("second", Kind::Loop, "directly follows the first, and has its range")
      .param("maximum", Kind::Local, "a scalar that the first loop raises")
      .returns("the merged loop, which both handles now name");
}

}  // namespace lw::rewrites
