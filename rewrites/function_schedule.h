// A function under a schedule: one `Schedule` for each region, which scripts see as one kernel.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/function.h"
#include "rewrites/trace.h"

namespace lw::rewrites {

class FunctionSchedule {
 public:
  /// Steps form a shared list, so that saving a state is cheap.
  struct Record {
    TracedStep traced;
    std::shared_ptr<const Record> previous;
  };

  /// Everything that `k:try` rolls back.
  struct State {
    std::vector<Schedule::State> regions;
    std::shared_ptr<const Record> last;
  };

  /// `regions` has a schedule for each of the function's, of which there is at least one.
  FunctionSchedule(ir::Function function, std::vector<Schedule> regions);

  /// A primitive goes to the region of the statements that it names. One that names none, such as
  /// a fact, goes to each region that it concerns. If it fails, nothing has changed.
  List apply(const Primitive& primitive, List arguments);
  List ask(const Primitive& query, List arguments);
  void prove() const;

  State state() const;
  State first_state() const;
  void restore(const State& earlier);

  /// With its regions as they now are.
  ir::Function function() const;
  const std::string& name() const { return function_.name; }
  const std::vector<Schedule>& regions() const { return regions_; }
  Schedule& region(std::size_t index) { return regions_.at(index); }
  /// In order. One that went to several regions counts once.
  std::vector<TracedStep> steps() const;

 private:
  /// Whether the function is read as a whole.
  bool is_plain() const { return !function_.obstacle; }
  ir::Outline outline() const;

  // A script's handle holds both a region and an id in it.
  Handle outward(std::size_t region, ir::StmtId id) const;
  Value outward(std::size_t region, Value value) const;
  Value inward(Value value) const;
  std::size_t region_of(Handle handle) const { return handle.id % regions_.size(); }

  Handle resolve(const ir::Outline& outline, const Value& name, Kind kind) const;
  /// The arguments in the primitive's order, with a handle for each name of a statement.
  List resolved(const ir::Outline& outline, const Primitive& primitive, List arguments) const;
  /// Nothing if they name no statement.
  std::optional<std::size_t> region_named(const Primitive& primitive, const List& arguments) const;
  List search(const ir::Outline& outline, const Primitive& query, const Value& what) const;
  void apply_everywhere(const Primitive& primitive, const List& arguments);

  ir::Function function_;
  std::vector<Schedule> regions_;
  std::shared_ptr<const Record> last_;
};

/// Why no script can name the loop: its first obstacle, with the others as notes.
Diagnostic why_unread(const ir::UnreadLoop& loop);
/// For a function without regions: the same of its first loop, if it has one.
Diagnostic why_unread(const ir::Function& function);

}  // namespace lw::rewrites
