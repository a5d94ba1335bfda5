#include "checker/queues.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

#include "checker/timeline.h"
#include "ir/gpu.h"
#include "ir/simplify.h"

namespace lw::checker {
namespace {

using ir::Expr;
using ir::Queueing;

const ir::Instruction& instruction_of(const ir::Stmt& call) {
  return *ir::as<ir::Call>(call)->instruction;
}

Verdict helped(Verdict verdict, std::string help) {
  if (!verdict) verdict.help = std::move(help);
  return verdict;
}

/// With an empty statement last in each block, where its locals die. Ids count down from `spare`.
ir::Block ended(ir::Block block, ir::StmtId& spare) {
  for (ir::Stmt& stmt : block)
    stmt = ir::map_blocks(stmt, [&](const ir::Block& inner) { return ended(inner, spare); });
  if (!block.empty())
    block.push_back(ir::make_stmt(spare--, block.back()->origin, ir::If{ir::boolean(true)}));
  return block;
}

/// What one block of a launch runs. A statement is an access without a buffer.
class Events {
 public:
  explicit Events(const ir::Launch& launch, ir::StmtId spare = UINT32_MAX)
      : body(ended(launch.body, spare)),
        touches(accesses(body)),
        layout(ir::shared_layout(launch)),
        written_(ir::written_buffers(body)) {
    ir::Path path;
    visit(body, path);
  }

  Instance instance(const Access& access) const {
    return {access,
            [&](const ir::Sym& buffer) { return std::ranges::count(written_, buffer) > 0; }};
  }

  /// The instruction that makes the access, if that is an asynchronous one.
  const ir::Instruction* issuer(const Access& access) const {
    const auto found = calls.find(access.stmt->id);
    if (found == calls.end()) return nullptr;
    const ir::Instruction& instruction = instruction_of(found->second.stmt);
    return instruction.queueing == Queueing::Issues ? &instruction : nullptr;
  }

  /// Conditions under which both run, `a` first, and reach one place with a write. Nothing if they
  /// plainly do not. Copies of a local count as one, as they lie in one place.
  std::optional<std::vector<Expr>> meeting(const Timeline& time, const Instance& a,
                                           const Instance& b) const {
    const Expr is_earlier = time.runs_before(a, b);
    if (ir::constant(is_earlier) == 0) return std::nullopt;
    std::vector<Expr> conditions = a.conditions();
    conditions.insert(conditions.end(), b.conditions().begin(), b.conditions().end());
    conditions.push_back(is_earlier);
    if (a.access().buffer == b.access().buffer)
      std::ranges::transform(a.index(), b.index(), std::back_inserter(conditions), ir::eq);
    return conditions;
  }

  ir::Block body;
  std::vector<Access> touches;
  ir::SharedLayout layout;
  std::map<ir::StmtId, Access> calls;
  /// For each local, the end of the block that declares it.
  std::map<ir::Sym, Access> ends;
  Access end;

 private:
  void visit(const ir::Block& block, ir::Path& path) {
    for (const ir::Stmt& stmt : block) {
      if (ir::as<ir::Call>(stmt) != nullptr) calls[stmt->id] = {.stmt = stmt, .path = path};
      if (const auto* alloc = ir::as<ir::Alloc>(stmt))
        ends[alloc->buffer] = {.stmt = block.back(), .path = path};
      bool in_else = false;
      for (const ir::Block* inner : ir::blocks(stmt)) {
        path.push_back({stmt, std::exchange(in_else, true)});
        visit(*inner, path);
        path.pop_back();
      }
      if (path.empty()) end = {.stmt = stmt};
    }
  }

  std::vector<ir::Sym> written_;
};

/// An operation's group has the number of the commits before it.
class QueueProof {
 public:
  QueueProof(const Context& context, const Events& events, const ir::Instruction& issuer)
      : context_(context),
        events_(events),
        name_(issuer.queue),
        rules_(issuer.queue_rules),
        time_(events.body,
              [this](const ir::Instruction& each) { return does(each, Queueing::Commits); }) {}

  Verdict prove() const {
    for (const Access& use : events_.touches) {
      if (!is_issued(use)) continue;
      Verdict verdict = can_reach(use.buffer, use.stmt);
      for (auto other = events_.touches.begin(); verdict && other != events_.touches.end(); ++other)
        verdict = keeps_off(use, *other);
      if (!verdict) return helped(verdict, help());
    }
    for (const Access& use : events_.touches) {
      const Verdict verdict = is_issued(use) ? completes_in_time(use) : Verdict();
      if (!verdict) return helped(verdict, help());
    }
    for (const auto& [id, call] : events_.calls) {
      if (Verdict verdict = fits_depth(call); !verdict) return verdict;
    }
    return {};
  }

 private:
  bool does(const ir::Instruction& instruction, Queueing what) const {
    return instruction.queueing == what && instruction.queue == name_;
  }

  bool is_issued(const Access& access) const {
    const ir::Instruction* issuer = events_.issuer(access);
    return issuer != nullptr && issuer->queue == name_;
  }

  std::string help() const {
    return fmt::format("k:insert places a commit of '{}', and then a wait", name_);
  }

  /// That a wait before `later` has covered the group.
  Expr is_complete(const Expr& group, const Instance& later) const {
    std::vector<Expr> options;
    for (const auto& [id, wait] : events_.calls) {
      if (!does(instruction_of(wait.stmt), Queueing::Waits)) continue;
      const std::vector<Expr>& arguments = ir::as<ir::Call>(wait.stmt)->arguments;
      const Expr pending = arguments.empty() ? Expr(0) : arguments.front();
      std::vector<Expr> runs;
      std::ranges::transform(wait.path, std::back_inserter(runs), condition_inside);
      if (ir::reads_memory(ir::all_of(runs)) || ir::reads_memory(pending)) continue;
      for (const ir::Substitution& values : time_.latest(wait, later.access())) {
        const auto then = [&](const Expr& expr) {
          return later.rename(ir::substitute(expr, values));
        };
        options.push_back(ir::all_of(
            {then(ir::all_of(runs)), group < then(time_.marks_before(wait.stmt) - pending)}));
      }
    }
    return ir::simplify(ir::any_of(options));
  }

  Expr group_of(const Instance& instance) const {
    return instance.rename(time_.marks_before(instance.access().stmt));
  }

  Verdict keeps_off(const Access& use, const Access& other) const {
    if (!(use.is_write || other.is_write) || !events_.layout.overlap(use.buffer, other.buffer))
      return {};
    if (rules_.chains && is_issued(other) && ir::is_fragment(*use.buffer)) return {};
    const Instance a = events_.instance(use);
    const Instance b = events_.instance(other);
    auto conditions = events_.meeting(time_, a, b);
    if (!conditions) return {};
    conditions->push_back(ir::negation(is_complete(group_of(a), b)));
    return never(
        context_, *conditions,
        {"race",
         fmt::format(
             "'{}' could be {} before the {} that {} {} is awaited", other.buffer->name,
             other.is_write ? "written" : "read", events_.issuer(use)->name,
             use.is_write ? "writes" : "reads",
             use.buffer == other.buffer ? "it" : "'" + use.buffer->name + "' in the same place"),
         other.stmt->origin.where},
        {&a, &b});
  }

  Verdict completes_in_time(const Access& use) const {
    const auto local = events_.ends.find(use.buffer);
    const Access& end = local != events_.ends.end() ? local->second : events_.end;
    const Instance a = events_.instance(use);
    // The end is in the same iteration of the loops around it, so it has the same counters.
    const Instance b = events_.instance(end);
    std::vector<Expr> conditions = a.conditions();
    for (const auto& [counter, value] : b.counters())
      conditions.push_back(ir::eq(a[counter], value));
    conditions.push_back(ir::negation(is_complete(group_of(a), b)));
    return never(context_, conditions,
                 {"race",
                  fmt::format("{} could still be at work when {}", events_.issuer(use)->name,
                              local != events_.ends.end() ? "'" + use.buffer->name + "' dies"
                                                          : "its block ends"),
                  use.stmt->origin.where},
                 {&a});
  }

  Verdict can_reach(const ir::Sym& buffer, const ir::Stmt& stmt) const {
    if (buffer->memory || !events_.ends.contains(buffer)) return {};
    return refuted(
        {"memory",
         fmt::format("'{}' is a thread's own, which '{}' cannot reach", buffer->name, name_),
         stmt->origin.where});
  }

  Verdict fits_depth(const Access& call) const {
    const ir::Instruction& instruction = instruction_of(call.stmt);
    if (rules_.depth == 0 ||
        !(does(instruction, Queueing::Issues) || does(instruction, Queueing::Commits)))
      return {};
    const Instance now = events_.instance(call);
    const Expr displaced = group_of(now) - rules_.depth;
    std::vector<Expr> conditions;
    for (const auto& [counter, value] : now.counters())
      conditions.push_back(ir::eq(ir::var(counter), value));
    conditions.push_back(displaced >= 0);
    conditions.push_back(ir::negation(is_complete(displaced, now)));
    return never(
        context_.inside(call.path), conditions,
        {"capacity",
         fmt::format("'{}' could have more than its {} groups under way", name_, rules_.depth),
         call.stmt->origin.where});
  }

  const Context& context_;
  const Events& events_;
  std::string name_;
  ir::QueueRules rules_;
  Timeline time_;
};

/// Proves that a fence parts each write from the later operations that would not see it otherwise.
Verdict fenced(const Context& context, const Events& events) {
  const auto needs_fence = [&](const Access& access) {
    return events.issuer(access) != nullptr && events.issuer(access)->queue_rules.needs_fence;
  };
  if (std::ranges::none_of(events.touches, needs_fence)) return {};
  const Timeline time(events.body, [](const ir::Instruction& each) { return each.fences; });
  for (const Access& write : events.touches) {
    if (!write.is_write || needs_fence(write) || ir::is_fragment(*write.buffer)) continue;
    for (const Access& use : events.touches) {
      if (!needs_fence(use) || !events.layout.overlap(write.buffer, use.buffer)) continue;
      const Instance a = events.instance(write);
      const Instance b = events.instance(use);
      auto conditions = events.meeting(time, a, b);
      if (!conditions) continue;
      const bool can_fence = ir::is_shared(*write.buffer);
      if (can_fence) {
        conditions->push_back(a.rename(time.marks_before(write.stmt)) >=
                              b.rename(time.marks_before(use.stmt)));
      }
      const Verdict verdict =
          never(context, *conditions,
                {"race",
                 fmt::format("{} could miss a write to '{}' that no fence covers",
                             events.issuer(use)->name, write.buffer->name),
                 use.stmt->origin.where},
                {&a, &b});
      if (!verdict)
        return helped(verdict,
                      can_fence ? "k:insert places a fence" : "fences are for shared memory only");
    }
  }
  return {};
}

bool uses_queues(const ir::Stmt& stmt) {
  bool found = false;
  ir::walk({stmt}, [&](const ir::Stmt& each) {
    found = found ||
            (ir::as<ir::Call>(each) != nullptr && instruction_of(each).queueing != Queueing::None);
  });
  return found;
}

Verdict awaited_in_launch(Context context, const ir::Launch& launch) {
  for (const ir::Stmt& loop : launch.grid) context = context.inside(ir::Enclosure{loop});
  const Events events(launch);
  std::map<std::string, const ir::Instruction*> queues;
  for (const auto& [id, call] : events.calls) {
    const ir::Instruction& instruction = instruction_of(call.stmt);
    if (instruction.queueing != Queueing::None) queues[instruction.queue] = &instruction;
  }
  for (const auto& [name, member] : queues) {
    if (Verdict verdict = QueueProof(context, events, *member).prove(); !verdict) return verdict;
  }
  return fenced(context, events);
}

}  // namespace

Verdict awaited(const Context& entry, const ir::Block& body) {
  for (const ir::Stmt& stmt : body) {
    if (!uses_queues(stmt)) continue;
    const bool is_launch = ir::team_of(stmt) == ir::Team::Block;
    Verdict verdict = is_launch ? awaited_in_launch(entry, ir::launch_of(stmt)) : Verdict();
    bool in_else = false;
    for (const ir::Block* inner : ir::blocks(stmt)) {
      const ir::Enclosure enclosure{stmt, std::exchange(in_else, true)};
      if (verdict && !is_launch) verdict = awaited(entry.inside(enclosure), *inner);
    }
    if (!verdict) return verdict;
  }
  return {};
}

}  // namespace lw::checker
