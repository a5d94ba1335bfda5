#include "checker/elimination.h"

#include <algorithm>
#include <numeric>
#include <optional>

namespace lw::checker {
namespace {

using ir::Wide;

// With these limits no product or sum below can overflow 128 bits.
constexpr std::int64_t kLargestCoefficient = std::int64_t{1} << 36;
constexpr Wide kLargestValue = Wide{1} << 80;
constexpr std::size_t kMostRows = 600;

Wide floor_of(Wide dividend, Wide divisor) {
  return divisor == 1 ? dividend : dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

Wide limited(Wide value, Wide limit) {
  if (value > limit || value < -limit) throw TooLarge{};
  return value;
}

std::int64_t content(const Linear& form) {
  std::int64_t divisor = 0;
  for (const std::int64_t coefficient : form.coefficients) {
    if (coefficient != 0) divisor = std::gcd(divisor, coefficient);
    if (divisor == 1) break;
  }
  return divisor;
}

/// Rounds the offset down, which is what makes the elimination stronger than over the reals.
void divide(Linear& form, std::int64_t divisor) {
  if (divisor == 1) return;
  for (std::int64_t& coefficient : form.coefficients) coefficient /= divisor;
  form.offset = floor_of(form.offset, divisor);
}

/// A variable that is gone, and the rows `form >= 0` that held it.
struct Step {
  std::size_t variable;
  std::vector<Linear> rows;
};

class Eliminator {
 public:
  explicit Eliminator(std::size_t variables) : variables_(variables) {}

  Elimination run(std::vector<Constraint> constraints) {
    for (Constraint& constraint : constraints) constraint.form.coefficients.resize(variables_);
    if (!solve_equalities(constraints)) return {};
    for (Constraint& constraint : constraints) {
      if (constraint.is_equality && !insert(Linear().add(constraint.form, -1))) return {};
      if (!insert(std::move(constraint.form))) return {};
    }
    while (!rows_.empty()) {
      if (!project(cheapest_variable())) return {};
    }
    return back_substitute();
  }

 private:
  /// Substitutes away each equality that has a unit coefficient. False if one has no solution.
  bool solve_equalities(std::vector<Constraint>& constraints) {
    for (Constraint& equality : constraints) {
      if (!equality.is_equality) continue;
      Linear& form = equality.form;
      const std::int64_t divisor = content(form);
      if (divisor == 0 ? form.offset != 0 : form.offset % divisor != 0) return false;
      if (divisor == 0) continue;
      divide(form, divisor);
      const auto unit = std::find_if(form.coefficients.rbegin(), form.coefficients.rend(),
                                     [](std::int64_t c) { return c == 1 || c == -1; });
      if (unit == form.coefficients.rend()) continue;
      const auto variable = static_cast<std::size_t>(form.coefficients.rend() - unit - 1);
      const Linear solved = form;
      for (Constraint& other : constraints) {
        if (other.form.at(variable) != 0)
          other.form.add(solved, -other.form.at(variable) * solved.at(variable));
      }
      steps_.push_back({variable, {solved, Linear().add(solved, -1)}});
    }
    return true;
  }

  /// False if the row can never hold.
  bool insert(Linear row) {
    const std::int64_t divisor = content(row);
    if (divisor == 0) return row.offset >= 0;
    divide(row, divisor);
    for (Linear& other : rows_) {
      if (other.coefficients != row.coefficients) continue;
      other.offset = std::min(other.offset, row.offset);
      return true;
    }
    if (rows_.size() >= kMostRows) throw TooLarge{};
    rows_.push_back(std::move(row));
    return true;
  }

  /// Prefers a variable whose elimination is exact, then one that makes few rows.
  std::size_t cheapest_variable() const {
    struct Uses {
      int lower = 0, upper = 0;
      bool scaled_lower = false, scaled_upper = false;
    };
    std::vector<Uses> uses(variables_);
    for (const Linear& row : rows_) {
      for (std::size_t v = 0; v < variables_; ++v) {
        const std::int64_t c = row.coefficients[v];
        if (c == 0) continue;
        ++(c > 0 ? uses[v].lower : uses[v].upper);
        if (c > 1 || c < -1) (c > 0 ? uses[v].scaled_lower : uses[v].scaled_upper) = true;
      }
    }
    std::size_t best = 0;
    std::pair<bool, int> least{true, INT32_MAX};
    for (std::size_t v = variables_; v-- > 0;) {
      const auto [lower, upper, scaled_lower, scaled_upper] = uses[v];
      const std::pair cost{scaled_lower && scaled_upper, lower * upper - lower - upper};
      if (lower + upper > 0 && cost < least) {
        least = cost;
        best = v;
      }
    }
    return best;
  }

  bool project(std::size_t variable) {
    Step step{variable, {}};
    const auto held =
        std::ranges::partition(rows_, [&](const Linear& row) { return row.at(variable) == 0; });
    std::ranges::move(held, std::back_inserter(step.rows));
    rows_.erase(held.begin(), held.end());
    for (const Linear& lower : step.rows) {
      for (const Linear& upper : step.rows) {
        if (lower.at(variable) < 0 || upper.at(variable) > 0) continue;
        Linear combined;
        combined.add(lower, -upper.at(variable)).add(upper, lower.at(variable));
        if (!insert(std::move(combined))) return false;
      }
    }
    steps_.push_back(std::move(step));
    return true;
  }

  Elimination back_substitute() const {
    std::vector<Wide> point(variables_);
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
      std::optional<Wide> low;
      std::optional<Wide> high;
      for (const Linear& row : step->rows) {
        const std::int64_t c = row.at(step->variable);
        const Wide bound = floor_of(row.value(point), c > 0 ? c : -c);
        if (c > 0) low = std::max(low.value_or(-bound), -bound);
        if (c < 0) high = std::min(high.value_or(bound), bound);
      }
      if (low && high && *low > *high) return {Elimination::Result::Gap, {}, step->variable, *high};
      const Wide raised = std::max<Wide>(0, low.value_or(0));
      point[step->variable] = limited(std::min(raised, high.value_or(raised)), kLargestValue);
    }
    return {Elimination::Result::Feasible, std::move(point)};
  }

  std::size_t variables_;
  std::vector<Linear> rows_;
  std::vector<Step> steps_;
};

}  // namespace

Linear Linear::variable(std::size_t number) {
  Linear form;
  form.coefficients.resize(number + 1);
  form.coefficients[number] = 1;
  return form;
}

bool Linear::is_constant() const { return content(*this) == 0; }

Linear& Linear::add(const Linear& other, std::int64_t factor) {
  limited(factor, kLargestCoefficient);
  if (coefficients.size() < other.coefficients.size())
    coefficients.resize(other.coefficients.size());
  for (std::size_t v = 0; v < other.coefficients.size(); ++v) {
    if (other.coefficients[v] == 0) continue;
    coefficients[v] = static_cast<std::int64_t>(
        limited(coefficients[v] + Wide{factor} * other.coefficients[v], kLargestCoefficient));
  }
  offset = limited(offset + factor * other.offset, kLargestValue);
  return *this;
}

Wide Linear::value(const std::vector<Wide>& point) const {
  Wide sum = offset;
  for (std::size_t v = 0; v < coefficients.size(); ++v) {
    if (coefficients[v] != 0) sum += coefficients[v] * point[v];
  }
  return sum;
}

Elimination eliminate(std::vector<Constraint> constraints, std::size_t variables) {
  if (variables > kMostRows) throw TooLarge{};
  return Eliminator(variables).run(std::move(constraints));
}

}  // namespace lw::checker
