#include <fmt/core.h>

#include <algorithm>

#include "checker/unit.h"
#include "ir/print.h"
#include "ir/simplify.h"
#include "ir/target.h"

namespace lw::checker {
namespace {

using ir::Expr;

/// Conditions of more parts are forgotten, since each nested branch could double them.
constexpr int kLargestCondition = 200;

/// Whenever `when` holds, the setting has this value. Neither reads memory.
struct Known {
  const ir::Setting* setting;
  Expr value;
  Expr when;
};

/// It errs by knowing less.
using State = std::vector<Known>;

void learn(State& state, const Known& known, const Expr& provided) {
  const Expr when = ir::simplify(ir::all_of({provided, known.when}));
  int parts = 0;
  if (ir::constant(when) == 0 ||
      ir::contains(when, [&](const Expr&) { return ++parts > kLargestCondition; }))
    return;
  for (Known& other : state) {
    if (other.setting != known.setting || !ir::same(other.value, known.value)) continue;
    other.when = ir::simplify(ir::any_of({other.when, when}));
    return;
  }
  state.push_back({known.setting, known.value, when});
}

/// Whether `known` still holds after any part of `stmt`.
bool survives(const Known& known, const ir::Stmt& stmt) {
  bool result = true;
  ir::walk({stmt}, [&](const ir::Stmt& inner) {
    result = result && ir::as<ir::Opaque>(inner) == nullptr;
    const auto* call = ir::as<ir::Call>(inner);
    if (call == nullptr) return;
    for (const auto& [setting, value] : call->instruction->sets) {
      result = result && (setting.get() != known.setting ||
                          ir::same(ir::on_arguments(*call, value), known.value));
    }
  });
  return result;
}

State after(const ir::Stmt& stmt, const State& before);

State after(const ir::Block& block, State state) {
  for (const ir::Stmt& stmt : block) state = after(stmt, state);
  return state;
}

/// What holds when a loop's counter has reached `next`, which is not below its first value.
State on_reaching(const ir::Stmt& stmt, const State& before, const Expr& next) {
  const ir::For& loop = *ir::as<ir::For>(stmt);
  const bool is_countable = !ir::can_trap(loop.lower) && !ir::can_trap(next);
  State state;
  for (const Known& known : before) {
    if (survives(known, stmt)) {
      learn(state, known, ir::boolean(true));
    } else if (is_countable) {
      learn(state, known, next <= loop.lower);
    }
  }
  if (!is_countable) return state;
  const ir::Substitution previous = {{loop.counter, next - 1}};
  for (const Known& known : after(loop.body, {})) {
    learn(state,
          {known.setting, ir::simplify(ir::substitute(known.value, previous)),
           ir::substitute(known.when, previous)},
          next > loop.lower);
  }
  return state;
}

State after_branch(const ir::If& branch, const State& before, State state) {
  const State then = after(branch.then, before);
  const State otherwise = after(branch.otherwise, before);
  for (const Known& known : then) {
    for (const Known& other : otherwise) {
      if (other.setting == known.setting && ir::same(other.value, known.value))
        learn(state, known, other.when);
    }
  }
  if (ir::can_trap(branch.condition)) return state;
  for (const Known& known : then) learn(state, known, branch.condition);
  for (const Known& known : otherwise) learn(state, known, ir::negation(branch.condition));
  return state;
}

State after(const ir::Stmt& stmt, const State& before) {
  if (const auto* loop = ir::as<ir::For>(stmt)) return on_reaching(stmt, before, loop->upper);
  State kept;
  State changed;
  for (const Known& known : before) (survives(known, stmt) ? kept : changed).push_back(known);
  if (const auto* branch = ir::as<ir::If>(stmt)) return after_branch(*branch, changed, kept);
  if (const auto* call = ir::as<ir::Call>(stmt)) {
    for (const auto& [setting, pattern] : call->instruction->sets) {
      const Expr value = ir::on_arguments(*call, pattern);
      const Expr always = ir::boolean(true);
      if (!ir::can_trap(value)) learn(kept, {setting.get(), value, always}, always);
    }
  }
  return kept;
}

Verdict has_its_settings(const Context& context, const ir::Stmt& stmt, const State& state) {
  const ir::Call& call = *ir::as<ir::Call>(stmt);
  for (const auto& [setting, pattern] : call.instruction->needs) {
    const Expr needed = ir::on_arguments(call, pattern);
    std::vector<Expr> ways;
    std::string found;
    for (const Known& known : state) {
      if (known.setting != setting.get()) continue;
      if (ir::same(known.value, needed)) {
        ways.push_back(known.when);
        continue;
      }
      found += (found.empty() ? "" : " or ") + ir::to_string(known.value);
      if (needed.type() == ir::Type::Index && known.value.type() == ir::Type::Index)
        ways.push_back(ir::all_of({known.when, ir::eq(known.value, needed)}));
    }
    const Expr is_set = ir::simplify(ir::any_of(ways));
    if (ir::constant(is_set) == 1) continue;
    Verdict verdict =
        holds(context, is_set,
              {"configuration",
               fmt::format("{} needs '{}' to be {}, and it could be {}", call.instruction->name,
                           setting->name, ir::to_string(needed), found.empty() ? "unset" : found),
               stmt->origin.where});
    if (!verdict) return verdict;
  }
  return {};
}

Verdict within_visit(const Context& context, const ir::Block& block, State state) {
  for (const ir::Stmt& stmt : block) {
    if (ir::as<ir::Call>(stmt) != nullptr) {
      if (Verdict verdict = has_its_settings(context, stmt, state); !verdict) return verdict;
    }
    const auto* loop = ir::as<ir::For>(stmt);
    bool in_else = false;
    for (const ir::Block* inner : ir::blocks(stmt)) {
      const ir::Enclosure enclosure{stmt, std::exchange(in_else, true)};
      if (ir::unit_in(*inner) == nullptr) continue;
      Verdict verdict =
          within_visit(context.inside(enclosure), *inner,
                       loop != nullptr ? on_reaching(stmt, state, ir::var(loop->counter)) : state);
      if (!verdict) return verdict;
    }
    state = after(stmt, state);
  }
  return {};
}

/// Only a parallel loop ends a visit before the last use of the unit.
Verdict keeps_its_locals(const ir::Block& block, std::size_t begin, std::size_t end) {
  for (std::size_t position = begin; position < end; ++position) {
    const auto* alloc = ir::as<ir::Alloc>(block[position]);
    if (alloc == nullptr || !ir::is_addressed(*alloc->buffer) ||
        ir::last_use(block, position) < end)
      continue;
    return refuted({"race",
                    fmt::format("'{}' would have to last through a parallel loop, but each thread "
                                "has its own '{}'",
                                alloc->buffer->name, alloc->buffer->memory->name),
                    block[position]->origin.where},
                   "declare it inside the parallel loop");
  }
  return {};
}

Verdict may_run_on_threads(const ir::Stmt& stmt) {
  const auto* loop = ir::as<ir::For>(stmt);
  const ir::Unit* unit =
      loop != nullptr && loop->level != ir::Level::Serial ? ir::unit_in(loop->body) : nullptr;
  if (unit == nullptr || unit->per_thread) return {};
  return refuted({"race",
                  fmt::format("threads would share the memories and settings of '{}'", unit->name),
                  stmt->origin.where});
}

}  // namespace

Verdict configured(const Context& entry, const ir::Block& body) {
  for (std::size_t position = 0; position < body.size(); ++position) {
    const ir::Stmt& stmt = body[position];
    if (const std::size_t length = ir::visit_length(body, position)) {
      const auto begin = body.begin() + static_cast<std::ptrdiff_t>(position);
      Verdict verdict = keeps_its_locals(body, position, position + length);
      if (verdict)
        verdict = within_visit(entry, {begin, begin + static_cast<std::ptrdiff_t>(length)}, {});
      if (!verdict) return verdict;
      position += length - 1;
      continue;
    }
    if (Verdict verdict = may_run_on_threads(stmt); !verdict) return verdict;
    bool in_else = false;
    for (const ir::Block* inner : ir::blocks(stmt)) {
      const ir::Enclosure enclosure{stmt, std::exchange(in_else, true)};
      if (ir::unit_in(*inner) == nullptr) continue;
      if (Verdict verdict = configured(entry.inside(enclosure), *inner); !verdict) return verdict;
    }
  }
  return {};
}

}  // namespace lw::checker
