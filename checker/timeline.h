// When statements run, measured by how many instructions of some kind have run before them.
#pragma once

#include <functional>
#include <unordered_map>

#include "checker/instance.h"
#include "ir/target.h"

namespace lw::checker {

/// The order of a block's statements. Paths start at that block.
class Timeline {
 public:
  using Test = std::function<bool(const ir::Instruction&)>;

  /// `marks` picks the instructions to count. It is unsupported if a loop's iterations could run
  /// different numbers of them, or if memory decides whether one runs.
  Timeline(const ir::Block& block, Test marks);

  /// How many marks run before `stmt`, in the counters around it. Exact wherever it runs.
  const ir::Expr& marks_before(const ir::Stmt& stmt) const { return places_.at(stmt->id).marks; }
  bool stands_before(const ir::Stmt& a, const ir::Stmt& b) const;
  /// That `a` runs before `b`, given that both run. Parts of one instruction run at once.
  ir::Expr runs_before(const Instance& a, const Instance& b) const;
  /// Guesses at the last execution of `earlier` that precedes `later`, as values for its counters
  /// in those of `later`. Each does precede it, if it exists at all.
  std::vector<ir::Substitution> latest(const Access& earlier, const Access& later) const;

 private:
  struct Place {
    std::size_t order = 0;
    ir::Expr marks;
  };

  ir::Expr marks_in(const ir::Block& block) const;
  ir::Expr marks_in(const ir::Stmt& stmt) const;
  void place(const ir::Block& block, ir::Expr marks);
  std::vector<ir::Sym> common_counters(const Access& a, const Access& b) const;

  Test marks_;
  std::unordered_map<ir::StmtId, Place> places_;
};

}  // namespace lw::checker
