#include "checker/context.h"

#include "checker/instance.h"
#include "checker/solver.h"
#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::checker {
namespace {

using ir::Expr;

/// `counter < upper` for a counter that is not negative, without division where that is possible.
void add_upper_bound(const Expr& counter, const Expr& upper, std::vector<Expr>& parts) {
  const ir::Op* division = ir::as_op(upper, ir::OpKind::Div);
  if (const ir::Op* least = ir::as_op(upper, ir::OpKind::Min)) {
    for (const Expr& bound : least->operands) add_upper_bound(counter, bound, parts);
  } else if (division != nullptr && ir::constant(division->operands[1]).value_or(0) > 0) {
    parts.push_back(division->operands[1] * (counter + 1) <= division->operands[0]);
  } else {
    parts.push_back(counter < upper);
  }
}

}  // namespace

Expr condition_inside(const ir::Enclosure& enclosure) {
  if (const auto* branch = ir::as<ir::If>(enclosure.owner)) {
    return enclosure.in_else ? ir::negation(branch->condition) : branch->condition;
  }
  const ir::For& loop = *ir::as<ir::For>(enclosure.owner);
  const Expr counter = ir::var(loop.counter);
  std::vector<Expr> parts = {loop.lower <= counter};
  if (ir::constant(loop.lower).value_or(-1) >= 0) {
    add_upper_bound(counter, loop.upper, parts);
  } else {
    parts.push_back(counter < loop.upper);
  }
  return ir::all_of(parts);
}

Context::Context(const ir::Kernel& kernel, Solver& solver) : kernel_(&kernel), solver_(&solver) {
  for (const ir::Fact& fact : kernel.declared) facts_.push_back(fact.condition);
  for (const ir::Fact& fact : kernel.guarded) facts_.push_back(fact.condition);
}

Context Context::inside(const ir::Enclosure& enclosure) const {
  return inside(ir::Path{enclosure});
}

Context Context::inside(const ir::Path& path) const {
  Context inner = *this;
  for (const ir::Enclosure& enclosure : path) {
    inner.learn(condition_inside(enclosure));
    if (const auto* loop = ir::as<ir::For>(enclosure.owner))
      inner.counters_.push_back(loop->counter);
  }
  return inner;
}

Context Context::assuming(const Expr& condition) const {
  Context inner = *this;
  inner.learn(condition);
  return inner;
}

void Context::learn(const Expr& condition) {
  facts_.push_back(
      forget_loads(condition, [](const ir::Sym& buffer) { return !buffer->read_only; }));
}

std::vector<Expr> Context::facts_and(const std::vector<Expr>& conditions) const {
  std::vector<Expr> all = facts_;
  all.insert(all.end(), conditions.begin(), conditions.end());
  return all;
}

bool Context::surely(const Expr& condition) const {
  if (ir::constant(condition) == 1) return true;
  return solver_->estimate(facts_and({ir::negation(condition)})).satisfiable == Satisfiable::No;
}

std::optional<std::int64_t> Context::only_value(const Expr& index) const {
  if (const auto value = ir::constant(index)) return value;
  const Answer sample = solver_->estimate(facts_, {index});
  if (sample.satisfiable != Satisfiable::Yes || !surely(ir::eq(index, sample.values[0])))
    return std::nullopt;
  return sample.values[0];
}

}  // namespace lw::checker
