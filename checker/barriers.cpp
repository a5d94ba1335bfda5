#include "checker/barriers.h"

#include <algorithm>
#include <deque>
#include <unordered_set>

#include "checker/solver.h"
#include "checker/update.h"
#include "ir/gpu.h"

namespace lw::checker {
namespace {

using ir::Expr;
using ir::Team;

/// An access to memory that several threads reach.
struct Touch {
  Access access;               ///< Its path starts at the body of the team under study.
  bool has_one_thread;         ///< The counters on that path say which thread makes it.
  bool is_completion = false;  ///< A wait, standing for any element that the queue touches.
};

using Touches = std::vector<const Touch*>;

/// What a run of statements shows to its neighbours.
struct Stretch {
  Touches first;             ///< Those that no barrier surely precedes.
  Touches last;              ///< Those that no barrier surely follows.
  bool has_barrier = false;  ///< On every way through.

  void append(const Stretch& next) {
    if (!has_barrier) first.insert(first.end(), next.first.begin(), next.first.end());
    if (next.has_barrier) last.clear();
    last.insert(last.end(), next.last.begin(), next.last.end());
    has_barrier = has_barrier || next.has_barrier;
  }
};

/// What all the teams of a launch have in common.
struct Facts {
  ir::SharedLayout layout;
  std::vector<ir::Sym> written;
  std::unordered_set<const ir::Symbol*> unshared;  ///< No two threads reach one copy of these.
  std::unordered_set<ir::StmtId> calls;
  std::unordered_map<std::string, ir::Block> issues;  ///< By queue.

  explicit Facts(const ir::Launch& launch)
      : layout(ir::shared_layout(launch)), written(ir::written_buffers(launch.body)) {
    ir::walk(launch.body, [&](const ir::Stmt& stmt) {
      if (const auto* alloc = ir::as<ir::Alloc>(stmt); alloc && !ir::is_shared(*alloc->buffer))
        unshared.insert(alloc->buffer.get());
      const auto* call = ir::as<ir::Call>(stmt);
      if (call == nullptr) return;
      calls.insert(stmt->id);
      if (call->instruction->queueing == ir::Queueing::Issues)
        issues[call->instruction->queue].push_back(stmt);
    });
  }

  bool changes(const ir::Sym& buffer) const { return std::ranges::count(written, buffer) > 0; }
  bool matters(const ir::Sym& buffer) const {
    return changes(buffer) && !unshared.contains(buffer.get());
  }
};

/// Such a loop may be printed with a `break` at its top, and so be left before its first barrier.
bool sets_a_flag(const ir::For& loop) {
  return std::ranges::any_of(ir::written_buffers(loop.body), [](const ir::Sym& buffer) {
    return buffer->type == ir::Type::Bool && buffer->rank() == 0;
  });
}

/// Places the barriers of one team, in the body of its loop.
class Placer {
 public:
  Placer(Context context, Team team, const Facts& facts, Barriers& barriers)
      : context_(std::move(context)), team_(team), facts_(facts), barriers_(barriers) {}

  Stretch place(const ir::Block& block, Stretch before = {}) {
    for (const ir::Stmt& stmt : block) {
      const Stretch own = place(stmt);
      if (may_meet(before.last, own.first, nullptr, false)) {
        barriers_.before[stmt->id] = team_;
        before.append({.has_barrier = true});
      }
      before.append(own);
    }
    return before;
  }

 private:
  Stretch place(const ir::Stmt& stmt) {
    const Team inner = ir::team_of(stmt);
    if (inner != Team::None && inner != Team::Thread) {
      Placer(context_.inside(path_).inside(ir::Enclosure{stmt}), inner, facts_, barriers_)
          .place(ir::as<ir::For>(stmt)->body);
    }
    if (inner != Team::None || ir::blocks(stmt).empty()) return whole(stmt);
    const Stretch head = whole(ir::map_blocks(stmt, [](const ir::Block&) { return ir::Block(); }));
    if (ir::as<ir::For>(stmt) != nullptr) return place_in_loop(stmt, head);
    const Stretch then = place_inside({stmt, false}, ir::as<ir::If>(stmt)->then, head);
    Stretch both = place_inside({stmt, true}, ir::as<ir::If>(stmt)->otherwise, head);
    both.first.insert(both.first.end(), then.first.begin(), then.first.end());
    both.last.insert(both.last.end(), then.last.begin(), then.last.end());
    both.has_barrier = both.has_barrier && then.has_barrier;
    return both;
  }

  Stretch place_inside(const ir::Enclosure& enclosure, const ir::Block& block,
                       const Stretch& head) {
    path_.push_back(enclosure);
    Stretch result = place(block, head);
    path_.pop_back();
    return result;
  }

  /// The body writes nothing that the bounds read, but they are read again at its end.
  Stretch place_in_loop(const ir::Stmt& stmt, Stretch head) {
    const ir::For& loop = *ir::as<ir::For>(stmt);
    Stretch body = place_inside({stmt}, loop.body, {});
    if (may_meet(body.last, body.first, loop.counter, body.has_barrier)) {
      barriers_.ending[stmt->id] = team_;
      body.append({.has_barrier = true});
    }
    body.has_barrier = body.has_barrier && !sets_a_flag(loop) &&
                       context_.inside(path_).surely(loop.lower < loop.upper);
    const Stretch last_test = head;
    head.append(body);
    head.append(last_test);
    return head;
  }

  /// A statement inside which this team has no barrier.
  Stretch whole(const ir::Stmt& stmt) {
    Stretch result;
    for (Access& access : accesses({stmt})) {
      if (!facts_.matters(access.buffer)) continue;
      access.path.insert(access.path.begin(), path_.begin(), path_.end());
      const bool has_one_thread = is_made_by_one_thread(access);
      result.first.push_back(&touches_.emplace_back(Touch{std::move(access), has_one_thread}));
    }
    result.last = result.first;
    const auto* call = ir::as<ir::Call>(stmt);
    result.has_barrier = call != nullptr && call->instruction->synchronizes;
    if (!result.has_barrier) add_completions(stmt, result.last);
    return result;
  }

  /// Other threads learn that a queue's work is done only at a barrier after the wait.
  void add_completions(const ir::Stmt& stmt, Touches& touches) {
    ir::walk({stmt}, [&](const ir::Stmt& each) {
      const auto* call = ir::as<ir::Call>(each);
      if (call == nullptr || call->instruction->queueing != ir::Queueing::Waits ||
          !facts_.issues.contains(call->instruction->queue))
        return;
      for (Access& access : accesses(facts_.issues.at(call->instruction->queue))) {
        if (facts_.matters(access.buffer))
          touches.push_back(&touches_.emplace_back(Touch{std::move(access), false, true}));
      }
    });
  }

  /// Above the level of threads, the first alone assigns what is shared; all do everything else.
  bool is_made_by_one_thread(const Access& access) const {
    if (ir::team_at(access.path) == Team::Thread) return true;
    const auto* assign = ir::as<ir::Assign>(access.stmt);
    return assign != nullptr && !facts_.calls.contains(access.stmt->id) &&
           !facts_.unshared.contains(assign->buffer.get());
  }

  static Expr thread_of(const Instance& instance) {
    Expr thread = 0;
    for (const ir::Enclosure& enclosure : instance.access().path) {
      const Team team = ir::team_of(enclosure.owner);
      if (team == Team::None) continue;
      thread = thread + instance[ir::as<ir::For>(enclosure.owner)->counter] * ir::threads_of(team);
    }
    return thread;
  }

  /// Within one iteration of the open loops; and if `carrier` is given, from one of its iterations
  /// to a later one, or to the next.
  bool may_meet(const Touches& earlier, const Touches& later, const ir::Sym& carrier,
                bool is_next) const {
    const auto changes = [&](const ir::Sym& buffer) { return facts_.changes(buffer); };
    for (const Touch* first : earlier) {
      for (const Touch* second : later) {
        const Access& one = first->access;
        const Access& other = second->access;
        if (!(one.is_write || other.is_write) || !facts_.layout.overlap(one.buffer, other.buffer))
          continue;
        if (first->is_completion || one.buffer != other.buffer) return true;
        if (may_interleave(context_.kernel(), one, other)) continue;
        const Instance a(one, changes);
        const Instance b(other, changes);
        std::vector<Expr> meeting = same_place_and_time(a, b);
        if (carrier)
          meeting.push_back(is_next ? ir::eq(a[carrier] + 1, b[carrier]) : a[carrier] < b[carrier]);
        if (first->has_one_thread && second->has_one_thread)
          meeting.push_back(ir::ne(thread_of(a), thread_of(b)));
        if (context_.solver().solve(context_.facts_and(meeting)).satisfiable != Satisfiable::No)
          return true;
      }
    }
    return false;
  }

  /// A shared buffer has one place, however often its declaration runs.
  std::vector<Expr> same_place_and_time(const Instance& a, const Instance& b) const {
    std::vector<Expr> conditions = a.conditions();
    conditions.insert(conditions.end(), b.conditions().begin(), b.conditions().end());
    for (std::size_t d = 0; d < a.index().size(); ++d)
      conditions.push_back(ir::eq(a.index()[d], b.index()[d]));
    for (const ir::Enclosure& enclosure : path_) {
      if (const auto* loop = ir::as<ir::For>(enclosure.owner))
        conditions.push_back(ir::eq(a[loop->counter], b[loop->counter]));
    }
    return conditions;
  }

  Context context_;
  Team team_;
  const Facts& facts_;
  Barriers& barriers_;
  ir::Path path_;
  std::deque<Touch> touches_;
};

}  // namespace

Barriers place_barriers(const Context& context, const ir::Stmt& launch) {
  const ir::Launch parts = ir::launch_of(launch);
  Context inside = context;
  for (const ir::Stmt& loop : parts.grid) inside = inside.inside(ir::Enclosure{loop});
  Barriers barriers;
  const Facts facts(parts);
  Placer(inside, Team::Block, facts, barriers).place(parts.body);
  return barriers;
}

}  // namespace lw::checker
