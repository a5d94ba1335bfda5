// One kernel under a schedule: its present form, its handles, and the steps so far.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "checker/context.h"
#include "checker/solver.h"
#include "rewrites/arguments.h"

namespace lw::ir {
struct Target;
}  // namespace lw::ir

namespace lw::rewrites {

/// A primitive that was applied. Steps form a shared list, so that saving a state is cheap.
struct Step {
  const Primitive* primitive;
  Arguments arguments;
  ir::Block body;  ///< The kernel before it, in which its handles have their meaning.
  int number = 1;
  std::shared_ptr<const Step> previous;
};

class Schedule {
 public:
  /// Everything that `k:try` rolls back.
  struct State {
    ir::Kernel as_read;  ///< From the front end, with the facts declared before the first edit.
    ir::Kernel original;
    ir::Kernel current;
    std::map<ir::StmtId, ir::StmtId> merged;  ///< Where the handles of fused statements went.
    std::shared_ptr<const Step> last;
  };

  /// `as_read` comes straight from the front end. The target and solver must outlive the schedule.
  Schedule(ir::Kernel as_read, const ir::Target& target, checker::Solver& solver);

  /// Applies one primitive. If it fails, nothing has changed.
  List apply(const Primitive& primitive, List arguments);
  /// Answers one of `queries()`.
  List ask(const Primitive& query, List arguments);
  /// Proves the whole present program again; see `checker::well_formed`.
  void prove() const;

  const State& state() const { return state_; }
  const State& first_state() const { return first_state_; }
  void restore(State earlier) { state_ = std::move(earlier); }
  const ir::Kernel& kernel() const { return state_.current; }
  const ir::Target& target() const { return *target_; }
  int steps() const { return state_.last ? state_.last->number : 0; }

  /// Nothing if the statement has been removed.
  std::optional<ir::Site> find(Handle handle) const;
  /// Bad input if it has been removed.
  ir::Site site(Handle handle) const;
  /// The one statement that a handle or selector names, which must be of this kind.
  Handle resolve(const Value& name, Kind kind) const;
  /// Whether the statement `id` is the handle's, or a copy of it at any remove.
  bool descends_from(ir::StmtId id, Handle handle) const;
  checker::Context entry() const { return {state_.current, *solver_}; }

 private:
  friend class Rewrite;

  Arguments bound(const Primitive& primitive, List arguments) const;

  State first_state_;
  State state_;
  /// For each id, the statement that it is a copy of, or 0. Never rolled back.
  std::vector<ir::StmtId> sources_;
  /// The top-level statement in which the last search ended. The next usually ends nearby.
  mutable std::size_t last_found_ = 0;
  const ir::Target* target_;
  checker::Solver* solver_;
};

}  // namespace lw::rewrites
