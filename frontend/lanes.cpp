#include "frontend/lanes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "ir/admitted.h"
#include "ir/interpret.h"
#include "ir/interval.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::frontend {
namespace {

using namespace ir;

constexpr std::int64_t kMostLanes = 4096;
constexpr std::int64_t kPointerCells = 512;
constexpr std::int64_t kMostSteps = 1 << 14;

/// Nothing for a parameter that is not one row.
std::optional<std::int64_t> lanes_of(const Symbol& parameter) {
  if (!parameter.memory || parameter.rank() != 1 || !parameter.shape[0]) return std::nullopt;
  return constant(parameter.shape[0]);
}

bool sets_every_lane(const Stmt& stmt, const Sym& row) {
  const auto* loop = as<For>(stmt);
  if (loop == nullptr || constant(loop->lower) != 0 || constant(loop->upper) != lanes_of(*row)) {
    return false;
  }
  return std::ranges::any_of(loop->body, [&](const Stmt& inner) {
    const auto* assign = as<Assign>(inner);
    return assign != nullptr && assign->buffer == row && same(assign->index[0], var(loop->counter));
  });
}

/// Whether the body's form alone shows that nothing is wrong.
bool is_plainly_right(const Instruction& instruction) {
  std::map<Sym, Interval> counters;
  const IntervalOf known = [&](const Sym& symbol) {
    const auto found = counters.find(symbol);
    return found == counters.end() ? std::nullopt : std::optional(found->second);
  };
  const auto may_leave_row = [&](const Expr& expr) {
    const auto* element = expr.as<Load>();
    const auto lanes = element != nullptr ? lanes_of(*element->buffer) : std::nullopt;
    if (!lanes) return false;
    const Interval range = interval(element->index[0], known);
    return range.low < 0 || range.high >= *lanes;
  };
  bool stays = true;
  walk(instruction.body, [&](const Stmt& stmt) {
    if (const auto* loop = as<For>(stmt)) {
      counters[loop->counter] = {interval(loop->lower, known).low,
                                 interval(loop->upper, known).high - 1};
    }
    for (const Expr& expr : expressions(stmt)) stays = stays && !contains(expr, may_leave_row);
  });
  if (!stays || !instruction.returns || !lanes_of(*instruction.parameters.back())) return stays;
  return std::ranges::any_of(instruction.body, [&](const Stmt& stmt) {
    return sets_every_lane(stmt, instruction.parameters.back());
  });
}

[[noreturn]] void reject(const Instruction& instruction, const std::string& mistake,
                         std::vector<std::string> details = {}, std::string help = {}) {
  Diagnostic diagnostic{.problem = Problem::BadInput,
                        .message = fmt::format("'{}' {}", instruction.name, mistake),
                        .where = instruction.where,
                        .details = std::move(details),
                        .help = std::move(help)};
  if (!instruction.body.empty()) {
    diagnostic.notes.push_back({"in this description", instruction.body.front()->origin.where});
  }
  throw Failure(std::move(diagnostic));
}

/// Runs the description with every element 0, or every `bool` 1, and each count at an extreme.
void try_extreme(const Instruction& instruction, bool is_high) {
  Inputs inputs;
  Valuation scalars;
  std::vector<std::string> shown;
  for (const Sym& parameter : instruction.parameters) {
    if (parameter->role != Role::Parameter) {
      const std::optional<std::int64_t> lanes = lanes_of(*parameter);
      if (parameter->rank() > 1 || lanes > kMostLanes) return;
      const std::int64_t begin = std::ssize(inputs.memory);
      const std::int64_t size = lanes.value_or(kPointerCells);
      inputs.memory.resize(static_cast<std::size_t>(begin + size),
                           {.bits = is_high && parameter->type == Type::Bool ? 1 : 0});
      inputs.arguments.push_back({.begin = begin, .start = begin, .end = begin + size});
      continue;
    }
    Scalar value;
    if (is_integer(parameter->type) && mentions(all_of(instruction.preconditions), parameter)) {
      const std::vector<std::int64_t> values = admitted_values(instruction, parameter, 1);
      if (values.empty()) return;
      value.integer = is_high ? values.back() : values.front();
      shown.push_back(fmt::format("with {} = {}", parameter->name, value.integer));
    }
    scalars.emplace_back(parameter, value);
    inputs.arguments.push_back({.value = value});
  }
  if (reads_memory(all_of(instruction.preconditions))) return;
  const std::optional<Scalar> is_admitted = evaluate(all_of(instruction.preconditions), scalars);
  if (!is_admitted || is_admitted->integer == 0) return;

  const Execution run = interpret({.parameters = instruction.parameters, .body = instruction.body},
                                  inputs, kMostSteps);
  for (const Sym& parameter : instruction.parameters) {
    if (run.ending != Ending::OutOfBounds || !lanes_of(*parameter) ||
        !run.fault.starts_with(fmt::format("an access leaves '{}'", parameter->name))) {
      continue;
    }
    shown.push_back(run.fault);
    reject(instruction,
           fmt::format("uses a lane that '{}' does not have: it has {}", parameter->name,
                       *lanes_of(*parameter)),
           shown, "bound counts and lane numbers with lw::assume");
  }
  if (run.ending != Ending::Returned || !instruction.returns) return;
  const Argument& result = inputs.arguments.back();
  for (std::int64_t lane = 0; lane < lanes_of(*instruction.parameters.back()); ++lane) {
    if (run.memory[static_cast<std::size_t>(result.start + lane)].was_written()) continue;
    reject(instruction, fmt::format("does not set lane {} of its result", lane), shown,
           "say what the hardware leaves in every lane");
  }
}

}  // namespace

void check_lanes(const Instruction& instruction) {
  if (is_plainly_right(instruction)) return;
  for (const bool is_high : {false, true}) try_extreme(instruction, is_high);
}

}  // namespace lw::frontend
