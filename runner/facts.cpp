#include "runner/facts.h"

#include <algorithm>
#include <cmath>

#include "ir/traverse.h"

namespace lw::runner {
namespace {

constexpr int kFarthestStep = 64;

/// The values of the condition's parts, which are where its truth tends to change.
void collect_landmarks(const Scope& scope, const ir::Expr& expr, std::vector<double>& landmarks) {
  if (const std::optional<Scalar> value = scope.value(expr)) {
    landmarks.push_back(ir::is_float(expr.type()) ? value->real
                                                  : static_cast<double>(value->integer));
  }
  for (const ir::Expr& child : ir::children(expr)) collect_landmarks(scope, child, landmarks);
}

/// Larger values first, nearest first.
std::vector<double> values_to_try(double current, const std::vector<double>& landmarks) {
  std::vector<double> values;
  for (int step = -kFarthestStep; step <= kFarthestStep; ++step) values.push_back(current + step);
  for (const double landmark : landmarks) {
    for (const double step : {-1.0, -0.5, 0.0, 0.5, 1.0, 3.0}) values.push_back(landmark + step);
    if (landmark > 1) values.push_back(std::ceil(current / landmark) * landmark);
  }
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  const auto order = [&](double v) { return std::pair(v < current, std::abs(v - current)); };
  std::ranges::sort(values, {}, order);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

struct Move {
  std::size_t position = 0;
  double value = 0;
  std::pair<std::ptrdiff_t, bool> harm;  ///< Conditions still false, and whether it lowers.
};

/// The best change to one parameter that makes `broken` true.
std::optional<Move> mend(const ir::Kernel& kernel, const std::vector<ir::Expr>& conditions,
                         const ir::Expr& broken, const Arguments& arguments,
                         const std::vector<std::size_t>& pinned, std::size_t passes) {
  std::vector<double> landmarks;
  collect_landmarks(Scope(kernel, arguments), broken, landmarks);
  std::optional<Move> best;
  for (const std::size_t position : parameters_in(kernel, broken)) {
    if (std::ranges::count(pinned, position) != 0) continue;
    const ir::Sym& parameter = kernel.parameters[position];
    Scope scope(kernel, arguments);
    std::size_t passes_left = passes;
    for (const double value : values_to_try(arguments[position], landmarks)) {
      if (!accepts(parameter->type, value)) continue;
      scope.set(parameter, as_scalar(value, parameter->type));
      if (!scope.holds(broken)) continue;
      const auto is_false = [&](const ir::Expr& condition) { return !scope.holds(condition); };
      const Move move{position,
                      value,
                      {std::ranges::count_if(conditions, is_false), value < arguments[position]}};
      const bool passes_over = best && best->position == position && move.harm == best->harm;
      if (passes_over && passes_left-- == 0) break;
      if (!best || move.harm < best->harm || passes_over) best = move;
    }
  }
  return best;
}

}  // namespace

std::vector<ir::Expr> conditions_of(const std::vector<ir::Fact>& facts) {
  std::vector<ir::Expr> conditions;
  for (const ir::Fact& fact : facts) {
    for (const ir::Expr& part : ir::conjuncts(fact.condition)) conditions.push_back(part);
  }
  return conditions;
}

std::vector<std::size_t> parameters_in(const ir::Kernel& kernel, const ir::Expr& expr) {
  std::vector<std::size_t> positions;
  for (std::size_t p = 0; p < kernel.parameters.size(); ++p) {
    const ir::Sym& parameter = kernel.parameters[p];
    if (parameter->role == ir::Role::Parameter && ir::mentions(expr, parameter)) {
      positions.push_back(p);
    }
  }
  return positions;
}

std::optional<Arguments> satisfy(const ir::Kernel& kernel, const std::vector<ir::Expr>& conditions,
                                 Arguments arguments, const std::vector<std::size_t>& pinned,
                                 Random* variety) {
  for (std::size_t round = 0; round <= 2 * conditions.size(); ++round) {
    const Scope scope(kernel, arguments);
    const auto broken =
        std::ranges::find_if(conditions, [&](const ir::Expr& c) { return !scope.holds(c); });
    if (broken == conditions.end()) return arguments;
    const std::size_t passes = variety != nullptr ? variety->below(3) : 0;
    const std::optional<Move> move = mend(kernel, conditions, *broken, arguments, pinned, passes);
    if (!move) break;
    arguments[move->position] = move->value;
  }
  return std::nullopt;
}

}  // namespace lw::runner
