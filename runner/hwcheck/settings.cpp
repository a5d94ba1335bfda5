#include "runner/hwcheck/settings.h"

#include <algorithm>

#include "ir/traverse.h"

namespace lw::runner::hwcheck {
namespace {

using namespace ir;

bool gives(const Expr& expr, const Valuation& values, const Scalar& wanted) {
  const std::optional<Scalar> value = evaluate(expr, values);
  return value && value->integer == wanted.integer && value->real == wanted.real;
}

/// Tries the wanted value itself, its small multiples and fractions, and the parameter's own list.
void solve(const Check& check, const Expr& written, const Scalar& wanted, Valuation& values) {
  for (std::size_t o = check.instruction->parameters.size(); o < values.size(); ++o) {
    if (gives(written, values, wanted)) return;
    if (!mentions(written, values[o].first)) continue;
    std::vector<Scalar> candidates;
    for (const int factor : {1, 2, 4, 8}) {
      candidates.push_back({wanted.integer * factor, wanted.real * factor});
      candidates.push_back({wanted.integer / factor, wanted.real / factor});
    }
    for (const std::int64_t value : check.operands[o].values) candidates.push_back({value});
    for (const Scalar& candidate : candidates) {
      values[o].second = candidate;
      if (gives(written, values, wanted)) return;
    }
  }
}

}  // namespace

bool solve_settings(const Check& check, Valuation& values) {
  std::vector<std::pair<Expr, Scalar>> equations;
  for (const SettingValue& need : check.instruction->needs) {
    const std::optional<Scalar> wanted = evaluate(need.value, values);
    if (!wanted) return false;
    for (const InstructionRef& setter : check.setters) {
      for (const SettingValue& set : setter->sets) {
        if (set.setting == need.setting) equations.emplace_back(set.value, *wanted);
      }
    }
  }
  for (const auto& [written, wanted] : equations) solve(check, written, wanted, values);
  return std::ranges::all_of(equations,
                             [&](const auto& equation) {
                               return gives(equation.first, values, equation.second);
                             }) &&
         std::ranges::all_of(check.setters,
                             [&](const InstructionRef& setter) { return admits(*setter, values); });
}

bool admits(const Instruction& instruction, const Valuation& values) {
  return std::ranges::all_of(instruction.preconditions,
                             [&](const Expr& condition) { return gives(condition, values, {1}); });
}

}  // namespace lw::runner::hwcheck
