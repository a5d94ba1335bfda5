// The followed variables that one loop changes.
#pragma once

#include <llvm/Support/SaveAndRestore.h>

#include "frontend/changes.h"
#include "frontend/trip_count.h"
#include "frontend/variables.h"

namespace lw::frontend {

/// Its members are called in the order in which they are declared.
class Inductions {
 public:
  /// `repeated` are the parts of `loop` that run in each iteration, and `block` is what precedes
  /// it. Borrows the stored variables that they seem to step, and binds each variable to a
  /// placeholder.
  Inductions(Reading& reading, const clang::Stmt* loop, Statements repeated,
             const ir::Block& block);

  const std::vector<Variable>& changed() const { return changed_; }
  const std::vector<Induction>& all() const { return all_; }
  /// Whether the statement changes one that has a placeholder.
  bool are_changed_by(const clang::Stmt* statement) const;

  /// Notes that the source evaluates this whenever it comes to the loop.
  void note_evaluated(const ir::Expr& expr);
  /// Whether it names a member of an object that, for all that was noted, may not exist.
  bool may_not_exist(const ir::Expr& expr) const;
  /// Whether computing it early, or where the source does not, is defined.
  bool is_safe_to_evaluate(const ir::Expr& index) const;

  /// Notes what a test before the body does to them.
  void note_test();
  /// Takes the steps from the values at the end of `iteration`. What has none is no longer
  /// borrowed.
  void find_steps(const ir::Block& iteration, bool may_exit);
  /// Keeps the first values of borrowed variables from being overwritten.
  void secure_starts(bool may_exit, const SourceRange& where, ir::Block& block);
  /// Notes those that the bound keeps from wrapping around.
  void take(const TripCount& bound);

  /// The borrowed variables, each with its storage.
  std::vector<std::pair<Variable, ir::Sym>> borrowed() const;
  /// Binds each to its value after this many iterations.
  void begin_iteration(const ir::Expr& number);
  /// The steps that a probe found across inner loops are guesses until the real body bears them
  /// out.
  void check_steps(const SourceRange& where) const;

  /// Stores to the borrowed variables what they hold if the loop makes `count` iterations.
  /// `is_early` says that it may make fewer, and then overwrite them.
  void store_last(const ir::Expr& count, bool is_early, const SourceRange& where, ir::Block& block);
  /// Gives back the borrowed variables and binds the others. `count` is null if it is not known.
  void finish(const ir::Expr& count);

 private:
  struct Details {
    Binding entry;
    ir::Sym storage;  ///< Null unless it is borrowed.
    std::optional<Step> in_test = Step{0};
    ir::Expr first;  ///< As an index, if it does not wrap around inside the loop.
    bool wraps_last = false;
    ir::Expr head;  ///< At the start of the iteration being read.
  };

  void add(Variable variable, const ir::Expr& start, const ir::Sym& storage);
  void give_back(std::size_t number);
  std::optional<Step> step_so_far(std::size_t number) const;
  bool is_fixed(const std::optional<Step>& step, bool may_exit) const;
  ir::Expr after(std::size_t number, const ir::Expr& count) const;
  ir::Expr last(std::size_t number, const ir::Expr& count) const;

  Reading& reading_;
  llvm::SaveAndRestore<std::vector<ir::Sym>> steady_;
  std::vector<Variable> changed_;
  std::vector<Induction> all_;
  std::vector<Details> details_;
  std::set<std::string> existing_;  ///< As `ir::Access::holder` identifies them.
};

}  // namespace lw::frontend
