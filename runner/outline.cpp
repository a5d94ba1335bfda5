#include "runner/outline.h"

#include <algorithm>

#include "ir/traverse.h"

namespace lw::runner {
namespace {

/// Taken for a loop whose bounds depend on data.
constexpr double kUnknownTrips = 8;
/// Past this many, only first iterations are followed, so that deep nests stay cheap.
constexpr int kMostVisits = 4000;

/// An integer local that later bounds may read.
bool defines_size(const ir::Stmt& stmt) {
  const auto* assign = ir::as<ir::Assign>(stmt);
  return assign != nullptr && assign->buffer->role == ir::Role::Local && assign->index.empty() &&
         !ir::is_float(assign->buffer->type);
}

}  // namespace

class Outline::Walk {
 public:
  Walk(Scope& scope, Marks& marks) : scope_(scope), marks_(marks) {}

  double work(const Level& level) {
    double total = level.plain_statements;
    for (const Node& node : level.nodes) {
      ++visits_;
      if (const auto* loop = ir::as<ir::For>(node.stmt)) {
        total += loop_work(*loop, node);
      } else if (const auto* branch = ir::as<ir::If>(node.stmt)) {
        total += branch_work(*branch, node);
      } else {
        const auto& assign = *ir::as<ir::Assign>(node.stmt);
        const bool accumulates = ir::mentions(assign.value, assign.buffer);
        scope_.set(assign.buffer, accumulates ? std::nullopt : scope_.value(assign.value));
        total += 1;
      }
    }
    return total;
  }

 private:
  double iteration_work(const ir::For& loop, const Node& node, std::optional<ir::Wide> counter) {
    if (!node.levels[0].nodes.empty()) {
      scope_.set(loop.counter, counter ? std::optional(Scalar{*counter}) : std::nullopt);
    }
    return std::max(1.0, work(node.levels[0]));
  }

  double loop_work(const ir::For& loop, const Node& node) {
    const std::optional<ir::Wide> lower = scope_.integer(loop.lower);
    const std::optional<ir::Wide> upper = scope_.integer(loop.upper);
    const double trips = lower && upper ? static_cast<double>(*upper - *lower) : kUnknownTrips;
    if (trips <= 0) return 0;
    marks_[node.mark] = true;
    if (trips > 1) marks_[node.mark + 1] = true;
    const double first = iteration_work(loop, node, lower);
    if (trips == 1 || !lower || !upper || visits_ > kMostVisits) return trips * first;
    return trips * (first + iteration_work(loop, node, *upper - 1)) / 2;
  }

  double branch_work(const ir::If& branch, const Node& node) {
    const std::optional<ir::Wide> truth = scope_.integer(branch.condition);
    double most = 0;
    for (const std::size_t arm : {0, 1}) {
      if (truth && (*truth != 0) != (arm == 0)) continue;
      marks_[node.mark + arm] = true;
      most = std::max(most, work(node.levels[arm]));
    }
    return most;
  }

  Scope& scope_;
  Marks& marks_;
  int visits_ = 0;
};

Outline::Outline(const ir::Block& body) : root_(outline(body)) {}

Outline::Level Outline::outline(const ir::Block& block) {
  Level level;
  for (const ir::Stmt& stmt : block) {
    const std::vector<const ir::Block*> inner = ir::blocks(stmt);
    if (inner.empty() && !defines_size(stmt)) {
      level.plain_statements += 1;
      if (const auto* call = ir::as<ir::Call>(stmt)) {
        for (const ir::Expr& argument : call->arguments) {
          if (!ir::reads_memory(argument)) controls_.push_back(argument);
        }
      }
      continue;
    }
    for (const ir::Expr& expr : ir::expressions(stmt)) controls_.push_back(expr);
    Node node{stmt, mark_count_, {}};
    if (!inner.empty()) mark_count_ += 2;
    for (std::size_t arm = 0; arm < inner.size(); ++arm) {
      if (!inner[arm]->empty()) branches_.push_back(node.mark + arm);
      node.levels.push_back(outline(*inner[arm]));
    }
    level.nodes.push_back(std::move(node));
  }
  return level;
}

Outline::Estimate Outline::estimate(Scope scope) const {
  Estimate estimate{.marks = Marks(mark_count_)};
  estimate.work = Walk(scope, estimate.marks).work(root_);
  return estimate;
}

std::size_t Outline::branches_entered(const Marks& marks) const {
  return std::ranges::count_if(branches_, [&](std::size_t mark) { return marks[mark]; });
}

}  // namespace lw::runner
