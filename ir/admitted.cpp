#include "ir/admitted.h"

#include <algorithm>
#include <set>

#include "ir/interpret.h"
#include "ir/target.h"
#include "ir/traverse.h"

namespace lw::ir {
namespace {

void add_neighbours_of_constants(const Expr& expr, std::set<Wide>& values) {
  if (const auto number = constant(expr))
    values.insert({Wide{*number} - 1, *number, Wide{*number} + 1});
  for (const Expr& child : children(expr)) add_neighbours_of_constants(child, values);
}

}  // namespace

std::vector<std::int64_t> admitted_values(const Instruction& instruction, const Sym& parameter,
                                          std::int64_t reach) {
  const auto is_foreign = [&](const Expr& part) {
    return part.as<Load>() != nullptr ||
           (part.as<Var>() != nullptr && part.as<Var>()->symbol != parameter);
  };
  std::vector<Expr> conditions;
  std::set<Wide> candidates;
  for (const Expr& condition : instruction.preconditions) {
    if (!mentions(condition, parameter)) continue;
    add_neighbours_of_constants(condition, candidates);
    if (!contains(condition, is_foreign)) conditions.push_back(condition);
  }
  for (std::int64_t value = -reach; value <= reach; ++value) candidates.insert(value);
  for (const int bits : {7, 8, 12, 16, 31, 32, 40}) {
    const Wide power = Wide{1} << bits;
    candidates.insert({-power, power - 1, power, power + 1});
  }

  const Type type = parameter->type == Type::Index ? Type::I64 : parameter->type;
  std::vector<std::int64_t> values;
  for (const Wide candidate : candidates) {
    const auto admits = [&](const Expr& condition) {
      const std::optional<Scalar> holds = evaluate(condition, {{parameter, {candidate}}});
      return holds && holds->integer != 0;
    };
    if (candidate >= lowest(type) && candidate <= std::min<Wide>(highest(type), INT64_MAX) &&
        std::ranges::all_of(conditions, admits)) {
      values.push_back(static_cast<std::int64_t>(candidate));
    }
  }
  return values;
}

}  // namespace lw::ir
