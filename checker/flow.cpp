#include "checker/flow.h"

#include <algorithm>

#include "checker/coverage.h"
#include "checker/solver.h"
#include "ir/simplify.h"

namespace lw::checker {
namespace {

using ir::Expr;

/// An execution of an access: an instance's, or else the one that the loops' own counters name.
struct Moment {
  const Access* access;
  const Instance* instance = nullptr;

  Expr operator[](const ir::Sym& counter) const {
    return instance != nullptr ? (*instance)[counter] : ir::var(counter);
  }
};

Moment moment(const Instance& instance) { return {&instance.access(), &instance}; }

Expr precedes(const Moment& a, const Moment& b) {
  const ir::Path& path = a.access->path;
  const ir::Path& other = b.access->path;
  std::size_t depth = shared_depth(*a.access, *b.access);
  const bool are_alternatives =
      depth < path.size() && depth < other.size() && path[depth].owner == other[depth].owner;
  Expr earlier = ir::boolean(a.access->order < b.access->order && !are_alternatives);
  while (depth-- > 0) {
    const auto* loop = ir::as<ir::For>(path[depth].owner);
    if (loop == nullptr) continue;
    const Expr mine = a[loop->counter];
    const Expr theirs = b[loop->counter];
    earlier = ir::constant(earlier) == 1
                  ? mine <= theirs
                  : ir::any_of({mine < theirs, ir::all_of({ir::eq(mine, theirs), earlier})});
  }
  return ir::simplify(earlier);
}

/// The time after one execution and before another, or else before the block's end.
struct Gap {
  const Instance* first;
  const Instance* last;
};

/// Holds only if `killer` writes `element` in the gap. It is sought in the same iteration as an
/// end of the gap, of each number of the loops that they share.
Expr killed(const Access& killer, const std::vector<Expr>& element, const Gap& gap, bool thorough) {
  std::vector<Expr> options;
  for (const Instance* end : {gap.last, gap.first}) {
    if (end == nullptr) continue;
    const std::size_t shared = shared_depth(killer, end->access());
    for (std::size_t depth = 0; depth <= shared; ++depth) {
      if (depth < shared && ir::as<ir::For>(killer.path[depth].owner) == nullptr) continue;
      Access inner = killer;
      inner.path.erase(inner.path.begin(), inner.path.begin() + static_cast<std::ptrdiff_t>(depth));
      inner.conditions.push_back(precedes(moment(*gap.first), {&killer}));
      if (gap.last != nullptr) inner.conditions.push_back(precedes({&killer}, moment(*gap.last)));
      options.push_back(end->rename(touched({inner}, element, thorough)));
    }
  }
  return ir::any_of(options);
}

/// Proves that whenever `conditions` hold, one of `killers` writes `element` in the gap.
Verdict always_killed(const Context& context, std::vector<Expr> conditions,
                      const std::vector<Access>& killers, const std::vector<Expr>& element,
                      const Gap& gap, const Concern& concern) {
  if (context.solver().estimate(context.facts_and(conditions)).satisfiable == Satisfiable::No)
    return {};
  std::vector<const Instance*> shown = {gap.first, gap.last};
  std::erase(shown, nullptr);
  Verdict verdict;
  for (const bool thorough : {false, true}) {
    for (const Access& killer : killers)
      conditions.push_back(ir::simplify(ir::negation(killed(killer, element, gap, thorough))));
    verdict = never(context, conditions, concern, shown);
    if (verdict) break;
    conditions.resize(conditions.size() - killers.size());
  }
  return verdict;
}

}  // namespace

std::size_t shared_depth(const Access& a, const Access& b) {
  const auto is_same = [](const ir::Enclosure& x, const ir::Enclosure& y) {
    return x.owner == y.owner && x.in_else == y.in_else;
  };
  return static_cast<std::size_t>(std::ranges::mismatch(a.path, b.path, is_same).in1 -
                                  a.path.begin());
}

Expr runs_before(const Instance& a, const Instance& b) { return precedes(moment(a), moment(b)); }

std::vector<Expr> all_run(const std::vector<const Instance*>& instances, std::vector<Expr> more) {
  std::vector<Expr> all;
  for (const Instance* instance : instances)
    all.insert(all.end(), instance->conditions().begin(), instance->conditions().end());
  std::ranges::move(more, std::back_inserter(all));
  return all;
}

Flow::Flow(Context context, const ir::Block& block)
    : context_(std::move(context)),
      accesses_(checker::accesses(block)),
      written_(ir::written_buffers(block)) {}

std::vector<Access> Flow::select(const ir::Sym& buffer, bool is_write) const {
  std::vector<Access> found;
  std::ranges::copy_if(accesses_, std::back_inserter(found), [&](const Access& access) {
    return access.buffer == buffer && access.is_write == is_write;
  });
  return found;
}

bool Flow::changes(const ir::Sym& buffer) const { return std::ranges::count(written_, buffer) > 0; }

Instance Flow::instance(const Access& access) const {
  return {access, [this](const ir::Sym& buffer) { return changes(buffer); }};
}

Verdict Flow::never_reaches(const Access& write, const Access& read,
                            const std::vector<Access>& killers, const Concern& concern) const {
  const Instance first = instance(write);
  const Instance last = instance(read);
  std::vector<Expr> meet = same_element(first, last);
  meet.push_back(runs_before(first, last));
  return always_killed(context_, all_run({&first, &last}, meet), killers, last.index(),
                       {&first, &last}, concern);
}

Verdict Flow::never_survives(const Access& write, const std::vector<Access>& killers,
                             const Concern& concern) const {
  const Instance first = instance(write);
  return always_killed(context_, first.conditions(), killers, first.index(), {&first, nullptr},
                       concern);
}

Verdict Flow::keeps_values(const std::vector<ir::Sym>& buffers, const Pairing& collide) const {
  const auto is_chosen = [&](const Access& access) {
    return std::ranges::count(buffers, access.buffer) > 0;
  };
  for (const Access& read : accesses_) {
    if (read.is_write || !is_chosen(read)) continue;
    for (const Access& write : accesses_) {
      if (!write.is_write || !is_chosen(write)) continue;
      if (Verdict verdict = keeps_value(write, read, collide); !verdict) return verdict;
    }
  }
  return {};
}

Verdict Flow::keeps_value(const Access& intruder, const Access& read,
                          const Pairing& collide) const {
  const Instance middle = instance(intruder);
  const Instance last = instance(read);
  const std::vector<Expr> collision =
      all_run({&middle, &last}, {collide(middle, last), runs_before(middle, last)});
  if (context_.solver().estimate(context_.facts_and(collision)).satisfiable == Satisfiable::No)
    return {};

  // Only an element that has been set has a value to lose.
  const std::vector<Access> writes = writes_of(read.buffer);
  for (const Access& source : writes) {
    const Instance first = instance(source);
    std::vector<Expr> conditions = all_run({&first}, collision);
    std::ranges::move(same_element(first, last), std::back_inserter(conditions));
    conditions.push_back(runs_before(first, middle));
    Verdict verdict = always_killed(
        context_, conditions, writes, last.index(), {&middle, &last},
        {"dependence", "a value would be overwritten before it is read", read.stmt->origin.where});
    if (!verdict) return verdict;
  }
  return {};
}

}  // namespace lw::checker
