#include "rewrites/unit_description.h"

#include <algorithm>

#include "ir/admitted.h"
#include "ir/gpu.h"
#include "ir/simplify.h"
#include "ir/target.h"
#include "ir/traverse.h"

namespace lw::rewrites {
namespace {

constexpr std::int64_t kLongestLoop = 1 << 12;

/// The largest trip count that the preconditions do not rule out.
std::int64_t longest(const ir::Instruction& instruction, const ir::Expr& count) {
  const auto* parameter = count.as<ir::Var>();
  if (parameter == nullptr) return ir::constant(count).value_or(0);
  const ir::Expr allowed = ir::all_of(instruction.preconditions);
  std::int64_t most = kLongestLoop;
  // The limit is usually one of the preconditions' constants, so start from the greatest admitted.
  const std::vector<std::int64_t> admitted = ir::admitted_values(instruction, parameter->symbol, 1);
  if (instruction.team != ir::Team::None && !admitted.empty())
    most = std::min(most, admitted.back());
  while (most > 0 &&
         ir::constant(ir::simplify(ir::substitute(allowed, {{parameter->symbol, most}}))) == 0)
    --most;
  return most;
}

Value describe_operand(const ir::Instruction& instruction, const ir::Expr& element,
                       const std::vector<ir::Sym>& counters) {
  const ir::Symbol& operand = *element.as<ir::Load>()->buffer;
  List subscripts;
  for (const ir::Expr& subscript : ir::children(element)) {
    List loops;
    for (std::size_t n = 0; n < counters.size(); ++n) {
      if (ir::mentions(subscript, counters[n])) loops.push_back({static_cast<std::int64_t>(n + 1)});
    }
    subscripts.push_back({std::move(loops)});
  }
  Options fields = {{"type", {std::string(ir::name(operand.type))}},
                    {"written", {!operand.read_only || instruction.returns}},
                    {"subscripts", {std::move(subscripts)}}};
  if (operand.memory) fields["memory"] = {operand.memory->name};
  return {std::move(fields)};
}

/// Nil unless the body is one nest of loops around one assignment.
Value describe_nest(const ir::Instruction& instruction) {
  List loops;
  std::vector<ir::Sym> counters;
  const ir::Block* body = &instruction.body;
  while (body->size() == 1 && ir::as<ir::For>(body->front()) != nullptr) {
    const ir::For& loop = *ir::as<ir::For>(body->front());
    const ir::Expr count = ir::simplify(loop.upper - loop.lower);
    loops.push_back({Options{{"most", {longest(instruction, count)}},
                             {"fixed", {ir::constant(count).has_value()}}}});
    counters.push_back(loop.counter);
    body = &loop.body;
  }
  if (body->size() != 1 || ir::as<ir::Assign>(body->front()) == nullptr) return {};
  List operands;
  for (const ir::Sym& parameter : instruction.parameters) {
    for (const ir::Expr& side : ir::expressions(body->front())) {
      const bool is_found = ir::contains(side, [&](const ir::Expr& part) {
        if (part.as<ir::Load>() == nullptr || part.as<ir::Load>()->buffer != parameter)
          return false;
        operands.push_back(describe_operand(instruction, part, counters));
        return true;
      });
      if (is_found) break;
    }
  }
  Options fields = {{"name", {instruction.name}},
                    {"cost", {instruction.cost}},
                    {"loops", {std::move(loops)}},
                    {"operands", {std::move(operands)}}};
  if (instruction.team != ir::Team::None)
    fields["team"] = {std::string(ir::name(instruction.team))};
  if (!instruction.queue.empty()) fields["queue"] = {instruction.queue};
  return {std::move(fields)};
}

Value describe_memory(const ir::Memory& memory) {
  Options lanes;
  for (const ir::RegisterType& row : memory.types)
    lanes[std::string(ir::name(row.element))] = {std::int64_t{row.lanes}};
  return {Options{{"registers", {std::int64_t{memory.registers}}},
                  {"rows", {std::int64_t{memory.rows}}},
                  {"numbered", {memory.is_numbered}},
                  {"plain", {memory.is_plain}},
                  {"swizzle", {std::int64_t{memory.swizzle}}},
                  {"lanes", {std::move(lanes)}}}};
}

}  // namespace

Value describe_unit(const ir::Target& target) {
  if (!target.unit) return {};
  Options memories;
  for (const auto& memory : target.memories) {
    if (memory->unit) memories[memory->name] = describe_memory(*memory);
  }
  List nests;
  Options configurations;
  for (const auto& instruction : target.instructions) {
    if (!instruction->sets.empty()) configurations[instruction->name] = {true};
    if (!instruction->unit) continue;
    if (Value nest = describe_nest(*instruction); !nest.is_nil()) nests.push_back(std::move(nest));
  }
  return {Options{{"name", {target.unit->name}},
                  {"memories", {std::move(memories)}},
                  {"instructions", {std::move(nests)}},
                  {"configurations", {std::move(configurations)}}}};
}

Value describe_teams(const ir::Target& target) {
  if (!target.gpu) return {};
  Options memories;
  for (const auto& memory : target.memories) memories[memory->name] = describe_memory(*memory);
  List nests;
  std::map<std::string, Options> queues;
  Options fields;
  for (const auto& instruction : target.instructions) {
    const Value called{instruction->name};
    if (instruction->queueing == ir::Queueing::Commits)
      queues[instruction->queue]["commit"] = called;
    if (instruction->queueing == ir::Queueing::Waits) queues[instruction->queue]["wait"] = called;
    if (instruction->queue_rules.needs_fence) queues[instruction->queue]["needs_fence"] = {true};
    if (instruction->fences && instruction->queue.empty()) fields["fence"] = called;
    if (instruction->team == ir::Team::None && instruction->queue.empty()) continue;
    if (Value nest = describe_nest(*instruction); !nest.is_nil()) nests.push_back(std::move(nest));
  }
  Options named;
  for (auto& [name, queue] : queues) named[name] = {std::move(queue)};
  fields["memories"] = {std::move(memories)};
  fields["instructions"] = {std::move(nests)};
  fields["queues"] = {std::move(named)};
  return {std::move(fields)};
}

}  // namespace lw::rewrites
