#include "checker/affine.h"

#include <algorithm>

#include "checker/formula.h"

namespace lw::checker {
namespace {

constexpr int kMostEliminations = 300;

using Point = std::vector<ir::Wide>;
using Choice = std::vector<Formula>;

bool satisfies(const Point& point, const Choice& choice) {
  return std::ranges::any_of(choice, [&](const Formula& option) {
    return std::ranges::all_of(option.constraints,
                               [&](const Constraint& constraint) {
                                 const ir::Wide value = constraint.form.value(point);
                                 return constraint.is_equality ? value == 0 : value >= 0;
                               }) &&
           std::ranges::all_of(option.choices,
                               [&](const Choice& inner) { return satisfies(point, inner); });
  });
}

/// Solves the constraints alone, and splits only on a choice that their solution breaks.
class Search {
 public:
  explicit Search(std::size_t variables) : variables_(variables) {}

  /// Whether what is assumed so far has a solution with `formula`.
  bool solve_with(const Formula& formula) {
    const std::size_t constraints = constraints_.size();
    const std::size_t choices = choices_.size();
    constraints_.insert(constraints_.end(), formula.constraints.begin(), formula.constraints.end());
    for (const Choice& choice : formula.choices) choices_.push_back(&choice);
    const bool found = solve();
    constraints_.resize(constraints);
    choices_.resize(choices);
    return found;
  }

  const Point& solution() const { return solution_; }

 private:
  bool solve() {
    if (++eliminations_ > kMostEliminations) throw TooLarge{};
    Elimination outcome = eliminate(constraints_, variables_);
    if (outcome.result == Elimination::Result::Infeasible) return false;
    if (outcome.result == Elimination::Result::Gap) {
      Linear above = Linear::variable(outcome.variable);
      Linear below = Linear{{}, outcome.below}.add(above, -1);
      above.offset = -outcome.below - 1;
      return solve_with({{{std::move(below)}}}) || solve_with({{{std::move(above)}}});
    }
    // The latest choices belong to the question itself, and usually settle it soonest.
    const auto broken = std::find_if(choices_.rbegin(), choices_.rend(), [&](const Choice* choice) {
      return !satisfies(outcome.point, *choice);
    });
    if (broken == choices_.rend()) {
      solution_ = std::move(outcome.point);
      return true;
    }
    const Choice& choice = **broken;
    return std::ranges::any_of(choice, [&](const Formula& option) { return solve_with(option); });
  }

  std::size_t variables_;
  std::vector<Constraint> constraints_;
  std::vector<const Choice*> choices_;
  int eliminations_ = 0;
  Point solution_;
};

/// Looks for a solution in which each product is right, with its left factor as in the last one.
bool solve_products(Search& search, const Linearizer& linearizer) {
  Formula pinned = linearizer.formula();
  for (const auto& [result, left, right] : linearizer.products()) {
    const ir::Wide factor = left.value(search.solution());
    if (factor < INT32_MIN || factor > INT32_MAX) return false;
    pinned.constraints.push_back({Linear{{}, -factor}.add(left, 1), true});
    pinned.constraints.push_back(
        {Linear(result).add(right, -static_cast<std::int64_t>(factor)), true});
  }
  return search.solve_with(pinned);
}

}  // namespace

AffineAnswer solve_affine(const std::vector<ir::Expr>& conditions,
                          const std::vector<ir::Expr>& wanted, bool needs_certainty) {
  try {
    Linearizer linearizer;
    for (const ir::Expr& condition : conditions) linearizer.require(condition);
    std::vector<Linear> forms;
    forms.reserve(wanted.size());
    for (const ir::Expr& expr : wanted) forms.push_back(linearizer.value(expr));

    Search search(linearizer.variables());
    if (!search.solve_with(linearizer.formula())) return {{Satisfiable::No}, true};
    const bool is_exact =
        linearizer.is_exact() &&
        (linearizer.products().empty() || (needs_certainty && solve_products(search, linearizer)));
    Answer answer{Satisfiable::Yes};
    for (const Linear& form : forms) {
      const ir::Wide value = form.value(search.solution());
      if (value <= INT64_MIN || value > INT64_MAX) return {};
      answer.values.push_back(static_cast<std::int64_t>(value));
    }
    return {answer, is_exact};
  } catch (const TooLarge&) {
    return {};
  }
}

}  // namespace lw::checker
