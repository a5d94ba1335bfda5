// A quick estimate of what a body does for given arguments, from the first and the last iteration
// of each loop.
#pragma once

#include <cstddef>
#include <vector>

#include "runner/scope.h"

namespace lw::runner {

class Outline {
 public:
  explicit Outline(const ir::Block& body);

  /// A mark is an event worth causing: an arm of an if, or a loop that runs once or repeatedly.
  using Marks = std::vector<bool>;
  struct Estimate {
    double work = 0;  ///< Statements executed.
    Marks marks;
  };
  Estimate estimate(Scope scope) const;

  /// How many loop bodies and arms hold code, and how many of those the marks enter.
  std::size_t branches() const { return branches_.size(); }
  std::size_t branches_entered(const Marks& marks) const;
  std::size_t mark_count() const { return mark_count_; }

  /// Every bound, condition and scalar argument of an instruction.
  const std::vector<ir::Expr>& controls() const { return controls_; }

 private:
  struct Node;
  /// A block without the statements that steer nothing.
  struct Level {
    std::vector<Node> nodes;
    double plain_statements = 0;
  };
  struct Node {
    ir::Stmt stmt;
    std::size_t mark = 0;  ///< The first of two.
    std::vector<Level> levels;
  };
  class Walk;

  Level outline(const ir::Block& block);

  std::size_t mark_count_ = 0;
  std::vector<std::size_t> branches_;
  std::vector<ir::Expr> controls_;
  Level root_;
};

}  // namespace lw::runner
