#include "runner/edges.h"

#include <algorithm>
#include <cmath>

#include "ir/traverse.h"
#include "runner/facts.h"

namespace lw::runner {
namespace {

void collect(const ir::Expr& expr, std::vector<double>& constants,
             std::vector<ir::Expr>& thresholds) {
  if (const auto* real = expr.as<ir::Real>()) constants.push_back(real->value);
  if (const auto* integer = expr.as<ir::Int>()) {
    constants.push_back(std::abs(static_cast<double>(integer->value)));
  }
  const auto* op = expr.as<ir::Op>();
  if (op != nullptr && ir::is_comparison(op->kind) && ir::is_invariant(expr) &&
      std::ranges::none_of(thresholds, [&](const ir::Expr& t) { return ir::same(t, expr); })) {
    thresholds.push_back(expr);
  }
  for (const ir::Expr& child : ir::children(expr)) collect(child, constants, thresholds);
}

}  // namespace

Edges find_edges(const ir::Kernel& kernel, const std::vector<ir::Expr>& controls) {
  const std::size_t count = kernel.parameters.size();
  Edges edges{std::vector<std::vector<double>>(count), std::vector<bool>(count), {}};
  for (const ir::Expr& control : controls) {
    std::vector<double> constants;
    collect(control, constants, edges.thresholds);
    for (const std::size_t position : parameters_in(kernel, control)) {
      edges.steers[position] = true;
      for (const double constant : constants) {
        if (std::abs(constant) <= kLargestSize) edges.constants[position].push_back(constant);
      }
    }
  }
  for (std::vector<double>& constants : edges.constants) {
    std::ranges::sort(constants);
    constants.erase(std::unique(constants.begin(), constants.end()), constants.end());
  }
  std::erase_if(edges.thresholds, [&](const ir::Expr& threshold) {
    return parameters_in(kernel, threshold).empty();
  });
  return edges;
}

std::optional<std::pair<Arguments, Arguments>> straddle(const ir::Kernel& kernel,
                                                        const ir::Expr& threshold, Arguments start,
                                                        const std::vector<std::size_t>& moving) {
  const auto at = [&](double size) {
    Arguments arguments = start;
    for (const std::size_t position : moving) arguments[position] = size;
    return arguments;
  };
  const auto side = [&](double size) { return Scope(kernel, at(size)).holds(threshold); };
  const bool near_side = side(1);
  double low = 1;
  double high = 2;
  for (; side(high) == near_side; high *= 2) {
    if (high > kLargestSize) return std::nullopt;
    low = high;
  }
  while (high - low > 1) {
    const double middle = std::floor((low + high) / 2);
    (side(middle) == near_side ? low : high) = middle;
  }
  if (moving.size() > 1) {
    if (auto closer = straddle(kernel, threshold, at(high), {moving.back()})) return closer;
  }
  return std::pair(at(low), at(high));
}

}  // namespace lw::runner
