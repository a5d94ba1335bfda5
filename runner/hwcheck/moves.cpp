#include "runner/hwcheck/moves.h"

#include <algorithm>

#include "runner/hwcheck/settings.h"
#include "runner/hwcheck/values.h"

namespace lw::runner::hwcheck {
namespace {

using namespace ir;

/// One pointer, one such row, and perhaps a count.
bool has_operands_of_move(const Instruction& instruction, const Symbol& row) {
  int pointers = 0;
  int rows = 0;
  for (const Sym& parameter : instruction.parameters) {
    if (parameter->type == Type::Index) continue;
    if (parameter->type != row.type || parameter->rank() != 1) return false;
    if (parameter->memory && parameter->memory != row.memory) return false;
    ++(parameter->memory ? rows : pointers);
  }
  return pointers == 1 && rows == 1 && instruction.parameters.size() <= 3 &&
         instruction.immediates.empty() && !instruction.unit;
}

/// Whether the description copies all lanes, to the row if it returns and else from it.
bool copies(const Instruction& instruction, const Symbol& row) {
  const std::int64_t lanes = *constant(row.shape.back());
  Random random;
  for (int round = 0; round < 16; ++round) {
    Inputs inputs{.memory = std::vector<Cell>(static_cast<std::size_t>(2 * lanes))};
    for (Cell& cell : inputs.memory)
      cell.bits = draw(row.type, round == 0 ? Spread::Bits : Spread::Moderate, random);
    Valuation values;
    for (const Sym& parameter : instruction.parameters) {
      const std::int64_t begin = (parameter->memory != nullptr) == instruction.returns ? lanes : 0;
      inputs.arguments.push_back({{lanes}, begin, begin, begin + lanes});
      values.emplace_back(parameter, Scalar{lanes});
    }
    if (!admits(instruction, values)) return false;
    const Execution run = interpret(
        {.parameters = instruction.parameters, .body = instruction.body}, inputs, 64 * lanes);
    const auto value = [&](const Cell& cell) {
      return to_bits(from_bits(cell.bits, row.type), row.type);
    };
    if (run.ending != Ending::Returned ||
        !std::ranges::equal(inputs.memory.begin(), inputs.memory.begin() + lanes,
                            run.memory.begin() + lanes, run.memory.end(), {}, value, value)) {
      return false;
    }
  }
  return true;
}

}  // namespace

Moves find_moves(const Target& target, const Symbol& row) {
  Moves moves;
  for (const InstructionRef& instruction : target.instructions) {
    InstructionRef& best = instruction->returns ? moves.load : moves.store;
    if ((!best || instruction->parameters.size() < best->parameters.size()) &&
        has_operands_of_move(*instruction, row) && copies(*instruction, row)) {
      best = instruction;
    }
  }
  return moves;
}

}  // namespace lw::runner::hwcheck
