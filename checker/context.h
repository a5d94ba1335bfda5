// What is known at one place in a kernel.
#pragma once

#include <optional>
#include <vector>

#include "ir/kernel.h"
#include "ir/site.h"

namespace lw::checker {

class Solver;

/// A cheap value. The kernel and the solver must outlive it.
class Context {
 public:
  /// On entry: the kernel's declared and guarded facts.
  Context(const ir::Kernel& kernel, Solver& solver);

  Context inside(const ir::Enclosure& enclosure) const;
  Context inside(const ir::Path& path) const;
  /// Also knows `condition`, except for what it says of memory that can change.
  Context assuming(const ir::Expr& condition) const;

  /// True only if `condition` always holds here. It tries the affine fast path alone, so it suits
  /// choices where "no" is harmless; `checker::holds` tries harder and explains.
  bool surely(const ir::Expr& condition) const;
  /// The one value that `index` can have here, if the fast path finds it.
  std::optional<std::int64_t> only_value(const ir::Expr& index) const;

  const ir::Kernel& kernel() const { return *kernel_; }
  Solver& solver() const { return *solver_; }
  const std::vector<ir::Expr>& facts() const { return facts_; }
  std::vector<ir::Expr> facts_and(const std::vector<ir::Expr>& conditions) const;
  /// Of the enclosing loops, outermost first.
  const std::vector<ir::Sym>& counters() const { return counters_; }

 private:
  void learn(const ir::Expr& condition);

  const ir::Kernel* kernel_;
  Solver* solver_;
  std::vector<ir::Expr> facts_;
  std::vector<ir::Sym> counters_;
};

/// What holds inside a loop or a branch.
ir::Expr condition_inside(const ir::Enclosure& enclosure);

}  // namespace lw::checker
