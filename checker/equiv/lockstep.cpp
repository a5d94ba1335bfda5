#include "checker/equiv/lockstep.h"

#include <algorithm>
#include <numeric>

#include "checker/effects.h"
#include "checker/equiv/invariant.h"
#include "checker/equiv/mismatch.h"
#include "ir/polynomial.h"
#include "ir/traverse.h"

namespace lw::checker::equiv {
namespace {

using ir::Expr;

constexpr std::int64_t kMostSteps = 200'000;
constexpr std::int64_t kLargestFactor = 256;
constexpr std::int64_t kWorkPerRound = 2000;
/// Bounds in this range can be scaled by a factor without wrapping.
constexpr ir::Interval kSafeBounds{-(Wide{1} << 52), Wide{1} << 52};

/// A statement; or what is left of a loop; or, without a statement, a value for a counter.
struct Task {
  ir::Stmt stmt;
  Term from = nullptr;
  Term to = nullptr;
  ir::Sym counter;

  const ir::For& loop() const { return *ir::as<ir::For>(stmt); }
};

struct Side {
  Machine machine;
  std::vector<Task> tasks;  ///< The next comes last.

  void push(const ir::Block& block) {
    for (auto stmt = block.rbegin(); stmt != block.rend(); ++stmt) tasks.push_back({*stmt});
  }
  void push_iteration(const ir::For& loop, Term counter) {
    push(loop.body);
    tasks.push_back({.from = counter, .counter = loop.counter});
  }
};

struct State {
  std::array<Side, 2> sides;
  std::vector<Term> known;
  std::vector<Touch> earlier;  ///< What the first kernel has touched on the way here.

  Machines machines() { return {&sides[0].machine, &sides[1].machine}; }
};

/// How one iteration of the coarse side's loop is matched.
struct Pairing {
  std::size_t coarse;
  std::int64_t factor;
  bool as_loop;  ///< By a loop over at most `factor` iterations, and not by as many copies.
};

/// Whether it holds a loop whose length is no constant.
bool is_open(const ir::Block& block) {
  bool found = false;
  ir::walk(block, [&](const ir::Stmt& stmt) {
    const auto* loop = ir::as<ir::For>(stmt);
    found = found || (loop != nullptr && !ir::constant_difference(loop->upper, loop->lower));
  });
  return found;
}

/// The constants that scale a loop's counter or divide its bound, the largest first.
std::set<std::int64_t, std::greater<>> factors_of(const ir::Stmt& stmt) {
  const ir::For& loop = *ir::as<ir::For>(stmt);
  std::set<std::int64_t, std::greater<>> found;
  const auto note = [&](const Expr& expr) {
    const bool is_product =
        ir::as_op(expr, OpKind::Mul) != nullptr && ir::mentions(expr, loop.counter);
    if (!is_product &&
        (ir::as_op(expr, OpKind::Div) == nullptr ||
         !ir::contains(loop.upper, [&](const Expr& part) { return part.get() == expr.get(); })))
      return false;
    for (const Expr& operand : ir::children(expr)) {
      const std::int64_t factor = ir::constant(operand).value_or(0);
      if (factor > 1 && factor <= kLargestFactor) found.insert(factor);
    }
    return false;
  };
  ir::walk({stmt}, [&](const ir::Stmt& inner) {
    for (const Expr& expr : ir::expressions(inner)) ir::contains(expr, note);
  });
  return found;
}

class Lockstep {
 public:
  Lockstep(Entry& entry, Ledger& ledger, const ir::Kernel& first)
      : entry_(entry),
        terms_(entry.terms),
        ledger_(ledger),
        first_accesses_(accesses(first.body)),
        first_(first) {}

  using Ending = std::function<void(State&)>;

  /// Runs both sides to their ends, and calls `at_end` on each way there.
  bool finish(State state, const Ending& at_end) {
    if ((ledger_.work_left -= kWorkPerRound) <= 0) return false;
    for (Side& side : state.sides) advance(side, state);
    for (const std::size_t which : {0U, 1U}) {
      const std::vector<Task>& tasks = state.sides[which].tasks;
      if (!tasks.empty() && ir::as<ir::If>(tasks.back().stmt) != nullptr)
        return take_both_ways(std::move(state), which, at_end);
    }
    if (state.sides[0].tasks.empty() != state.sides[1].tasks.empty() || !settle(state))
      return false;
    if (state.sides[0].tasks.empty()) {
      at_end(state);
      return true;
    }
    return std::ranges::any_of(pairings(state), [&](const Pairing& pairing) {
      State next = state;
      return pass_loops(next, pairing) && finish(std::move(next), at_end);
    });
  }

 private:
  Prover prover(const State& state) {
    std::vector<Term> known = state.known;
    known.insert(known.end(), entry_.assumptions.begin(), entry_.assumptions.end());
    return {terms_, ledger_, std::move(known)};
  }

  Term index(OpKind kind, Term a, Term b) { return terms_.integer(kind, Type::Index, a, b); }

  /// Up to a branch or a loop that cannot simply be run.
  void advance(Side& side, const State& state) {
    while (!side.tasks.empty()) {
      Task& task = side.tasks.back();
      if (!task.stmt) {
        side.machine.bind(task.counter, task.from);
      } else if (!is_open({task.stmt}) && task.from == nullptr) {
        side.machine.run(task.stmt);
      } else if (ir::as<ir::If>(task.stmt) != nullptr) {
        return;
      } else {
        if (task.from == nullptr) {
          side.machine.enter(task.stmt);
          task.from = side.machine.value(task.loop().lower);
          task.to = side.machine.value(task.loop().upper);
        }
        if (!prover(state).holds(terms_.compare(OpKind::Le, task.to, task.from))) return;
      }
      side.tasks.pop_back();
    }
  }

  bool take_both_ways(State state, std::size_t which, const Ending& at_end) {
    const ir::Stmt stmt = state.sides[which].tasks.back().stmt;
    const ir::If& branch = *ir::as<ir::If>(stmt);
    state.sides[which].tasks.pop_back();
    state.sides[which].machine.enter(stmt);
    const Term condition = state.sides[which].machine.value(branch.condition);
    return std::ranges::all_of(std::array{true, false}, [&](bool is_taken) {
      const Term holds = is_taken ? condition : terms_.negation(condition);
      if (prover(state).holds(terms_.negation(holds))) return true;
      State next = state;
      if (!holds->is(1)) next.known.push_back(holds);
      next.sides[which].push(is_taken ? branch.then : branch.otherwise);
      return finish(std::move(next), at_end);
    });
  }

  /// Proves that the sides have done the same since the last time.
  bool settle(State& state) {
    const auto [first, second] = state.machines();
    if (find_mismatch(entry_, ledger_, state.known, *first, *second, state.earlier)) return false;
    std::ranges::copy(definedness(entry_, *first), std::back_inserter(state.known));
    std::ranges::copy(first->touches, std::back_inserter(state.earlier));
    for (Machine* machine : state.machines()) {
      ledger_.work_left -= std::exchange(machine->steps, 0);
      machine->faults.clear();
      machine->touches.clear();
    }
    return true;
  }

  static std::vector<Pairing> pairings(const State& state) {
    std::vector<Pairing> all;
    const auto factors = [&](std::size_t side) {
      return factors_of(state.sides[side].tasks.back().stmt);
    };
    const bool are_alike = factors(0) == factors(1);
    if (are_alike) all = {{1, 1, false}, {0, 1, false}};
    for (const std::size_t coarse : {1U, 0U}) {
      for (const std::int64_t factor : factors(coarse)) {
        if (is_open(state.sides[coarse].tasks.back().loop().body))
          all.push_back({coarse, factor, true});
        all.push_back({coarse, factor, false});
      }
    }
    if (!are_alike) all.insert(all.end(), {{1, 1, false}, {0, 1, false}});
    return all;
  }

  /// Whether the first kernel comes to each element of the array in one iteration of one loop, so
  /// that every iteration finds its elements as they were on entry.
  bool is_visited_once(std::size_t array) const {
    const Access* model = nullptr;
    const ir::For* walker = nullptr;
    for (const Access& access : first_accesses_) {
      if (access.buffer->role != ir::Role::Array ||
          entry_.placement[position_of(first_, access.buffer)] != array)
        continue;
      std::vector<const ir::For*> loops;
      for (const ir::Enclosure& around : access.path) {
        if (const auto* loop = ir::as<ir::For>(around.owner)) loops.push_back(loop);
      }
      if (loops.size() != 1) return false;
      if (model == nullptr) std::tie(model, walker) = std::pair(&access, loops[0]);
      if (loops[0] != walker || !ir::same(access.index, model->index)) return false;
    }
    for (std::size_t p = 0; p < entry_.pair.size(); ++p) {
      for (const ir::Kernel* kernel : {&entry_.pair.first, &entry_.pair.second}) {
        if (entry_.placement[p] == array && kernel->parameters[p]->shape.front()) return false;
      }
    }
    return model != nullptr && ir::same(model->index, {ir::var(walker->counter)});
  }

  /// Forgets what the loops may have changed, but for the invariant and that the arrays are equal.
  void generalise(State& state, const std::set<std::size_t>& written, Invariant& invariant,
                  bool is_inside) {
    ++epochs_;
    for (const std::size_t array : written) {
      const std::size_t epoch = is_inside && is_visited_once(array) ? 0 : epochs_;
      for (Machine* machine : state.machines()) machine->start_epoch(array, epoch);
    }
    invariant.impose(state.machines());
  }

  /// Takes the coarse side past its loop, and the other as many iterations further.
  bool pass_loops(State& state, const Pairing& pairing) {
    const std::size_t fine = 1 - pairing.coarse;
    const Task whole = state.sides[pairing.coarse].tasks.back();
    Task part = state.sides[fine].tasks.back();
    Prover before = prover(state);
    for (const Term bound : {whole.from, whole.to, part.from, part.to}) {
      if (!before.holds(terms_.within(bound, kSafeBounds))) return false;
    }
    const Term factor = terms_.number(pairing.factor);
    if (before.holds(terms_.compare(OpKind::Eq, part.from, whole.from))) part.from = whole.from;
    const auto matching = [&](Term iterations) {
      return index(OpKind::Add, part.from, index(OpKind::Mul, iterations, factor));
    };
    const Term trips =
        index(OpKind::Max, index(OpKind::Sub, whole.to, whole.from), terms_.number(0));
    const Term end = matching(trips);
    if (!pairing.as_loop &&
        !before.holds(terms_.either(terms_.compare(OpKind::Le, whole.to, whole.from),
                                    terms_.compare(OpKind::Le, end, part.to))))
      return false;

    State round = state;
    for (Side& side : round.sides) side.tasks.clear();
    const Term counter =
        terms_.unknown(Type::Index, {std::max(whole.from->range.low, kSafeBounds.low),
                                     std::min(whole.to->range.high, kSafeBounds.high) - 1});
    round.known.push_back(terms_.compare(OpKind::Le, whole.from, counter));
    round.known.push_back(terms_.compare(OpKind::Lt, counter, whole.to));
    round.sides[pairing.coarse].push_iteration(whole.loop(), counter);
    const Term start = matching(index(OpKind::Sub, counter, whole.from));
    if (pairing.as_loop) {
      round.sides[fine].tasks.push_back(
          {part.stmt, start, index(OpKind::Min, index(OpKind::Add, start, factor), part.to)});
    } else {
      for (std::int64_t i = pairing.factor; i-- > 0;)
        round.sides[fine].push_iteration(part.loop(), index(OpKind::Add, start, terms_.number(i)));
    }

    std::array<const ir::Block*, 2> bodies{};
    bodies[pairing.coarse] = &whole.loop().body;
    bodies[fine] = &part.loop().body;
    std::set<std::size_t> written;
    for (const std::size_t side : {0U, 1U}) {
      for (const ir::Sym& buffer : ir::written_buffers(*bodies[side])) {
        if (buffer->role == ir::Role::Array)
          written.insert(entry_.placement[position_of(state.sides[side].machine.kernel(), buffer)]);
      }
    }
    Invariant invariant(terms_, state.machines(), bodies, fine);
    for (bool has_changed = true; has_changed;) {
      has_changed = false;
      State trial = round;
      generalise(trial, written, invariant, true);
      const Ending check = [&](State& after) {
        Prover knowing = prover(after);
        has_changed = invariant.weaken(after.machines(), knowing) || has_changed;
      };
      if (!finish(std::move(trial), check)) return false;
      has_changed = has_changed || invariant.guess_reductions(before);
    }
    generalise(state, written, invariant, false);
    state.sides[pairing.coarse].tasks.pop_back();
    state.sides[fine].tasks.back().from = end;
    return true;
  }

  Entry& entry_;
  Terms& terms_;
  Ledger& ledger_;
  std::vector<Access> first_accesses_;
  const ir::Kernel& first_;
  std::size_t epochs_ = 0;
};

}  // namespace

bool run_in_lockstep(const Pair& pair, const Placement& placement, const ir::Kernel& first,
                     const ir::Kernel& second, const std::vector<ir::OptIn>& allowed,
                     Ledger& ledger) {
  Terms terms(allowed);
  Entry entry(terms, pair, placement, {});
  State state{{Side{{entry, first, kMostSteps}}, Side{{entry, second, kMostSteps}}}};
  state.sides[0].push(first.body);
  state.sides[1].push(second.body);
  try {
    return Lockstep(entry, ledger, first).finish(std::move(state), [](State&) {});
  } catch (const Stuck&) {
    return false;
  }
}

bool is_declared(const Pair& pair, const ir::Kernel& kernel, const ir::Expr& condition,
                 Ledger& ledger) {
  Terms terms;
  Placement apart(pair.size());
  std::iota(apart.begin(), apart.end(), 0);
  Entry entry(terms, pair, apart, {});
  const Term goal = Machine(entry, kernel, 0).value(condition);
  return Prover(terms, ledger, entry.assumptions).holds(goal);
}

}  // namespace lw::checker::equiv
