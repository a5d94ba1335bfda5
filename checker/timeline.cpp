#include "checker/timeline.h"

#include <algorithm>

#include "ir/simplify.h"
#include "support/diagnostic.h"

namespace lw::checker {
namespace {

using ir::Expr;

[[noreturn]] void uncountable(const ir::Stmt& stmt, const std::string& reason) {
  throw Failure({.problem = Problem::Unsupported,
                 .message = "cannot count the commits and fences",
                 .notes = {{reason, stmt->origin.where}},
                 .help = "commit in every iteration: a group may be empty"});
}

}  // namespace

Timeline::Timeline(const ir::Block& block, Test marks) : marks_(std::move(marks)) {
  place(block, 0);
}

Expr Timeline::marks_in(const ir::Block& block) const {
  Expr sum = 0;
  for (const ir::Stmt& stmt : block) sum = sum + marks_in(stmt);
  return ir::simplify(sum);
}

Expr Timeline::marks_in(const ir::Stmt& stmt) const {
  if (const auto* call = ir::as<ir::Call>(stmt)) return marks_(*call->instruction) ? 1 : 0;
  std::vector<Expr> inner;
  for (const ir::Block* block : ir::blocks(stmt)) inner.push_back(marks_in(*block));
  if (std::ranges::all_of(inner, [](const Expr& count) { return ir::constant(count) == 0; }))
    return 0;
  if (std::ranges::any_of(ir::expressions(stmt), ir::reads_memory))
    uncountable(stmt, "what is in memory decides how many run here");
  const auto* loop = ir::as<ir::For>(stmt);
  if (loop == nullptr) return ir::select(ir::as<ir::If>(stmt)->condition, inner[0], inner[1]);
  if (ir::mentions(inner[0], loop->counter))
    uncountable(stmt, "this loop's iterations do not all run the same number");
  return inner[0] * ir::max(loop->upper - loop->lower, 0);
}

void Timeline::place(const ir::Block& block, Expr marks) {
  for (const ir::Stmt& stmt : block) {
    places_.emplace(stmt->id, Place{places_.size(), marks});
    if (const auto* loop = ir::as<ir::For>(stmt)) {
      const Expr iterations = ir::var(loop->counter) - loop->lower;
      place(loop->body, ir::simplify(marks + marks_in(loop->body) * iterations));
    } else {
      for (const ir::Block* inner : ir::blocks(stmt)) place(*inner, marks);
    }
    marks = ir::simplify(marks + marks_in(stmt));
  }
}

bool Timeline::stands_before(const ir::Stmt& a, const ir::Stmt& b) const {
  return places_.at(a->id).order < places_.at(b->id).order;
}

std::vector<ir::Sym> Timeline::common_counters(const Access& a, const Access& b) const {
  std::vector<ir::Sym> counters;
  for (std::size_t depth = 0; depth < common_depth(a.path, b.path); ++depth) {
    const ir::Stmt& owner = a.path[depth].owner;
    // The loops of an instruction's meaning have its id.
    if (ir::as<ir::For>(owner) != nullptr && owner->id != a.stmt->id)
      counters.push_back(ir::as<ir::For>(owner)->counter);
  }
  return counters;
}

Expr Timeline::runs_before(const Instance& a, const Instance& b) const {
  const std::vector<ir::Sym> counters = common_counters(a.access(), b.access());
  Expr result = ir::boolean(stands_before(a.access().stmt, b.access().stmt));
  for (auto counter = counters.rbegin(); counter != counters.rend(); ++counter) {
    const Expr first = a[*counter];
    const Expr second = b[*counter];
    result = ir::any_of({first < second, ir::all_of({ir::eq(first, second), result})});
  }
  return ir::simplify(result);
}

std::vector<ir::Substitution> Timeline::latest(const Access& earlier, const Access& later) const {
  const std::size_t common = common_counters(earlier, later).size();
  const std::size_t count = common + (stands_before(earlier.stmt, later.stmt) ? 1 : 0);
  std::vector<ir::Substitution> guesses(count);
  // Guess n agrees in n loops, steps back in the next common one, and ends the others.
  for (std::size_t n = 0; n < count; ++n) {
    ir::Substitution& values = guesses[n];
    for (const ir::Enclosure& enclosure : earlier.path) {
      const auto* loop = ir::as<ir::For>(enclosure.owner);
      if (loop == nullptr) continue;
      Expr value = ir::substitute(loop->upper - 1, values);
      if (values.size() < n) value = ir::var(loop->counter);
      if (values.size() == n && n < common) value = ir::var(loop->counter) - 1;
      values.emplace_back(loop->counter, value);
    }
  }
  return guesses;
}

}  // namespace lw::checker
