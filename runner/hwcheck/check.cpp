#include "runner/hwcheck/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "ir/admitted.h"
#include "ir/interval.h"
#include "ir/math_function.h"
#include "ir/traverse.h"
#include "runner/random.h"

namespace lw::runner::hwcheck {
namespace {

using namespace ir;

constexpr std::size_t kMostOperands = 48;
constexpr std::int64_t kMostElements = 1 << 16;
constexpr std::int64_t kLargestExtent = 256;
constexpr std::size_t kMostVariants = 512;

struct Unfit {
  std::string reason;
};

/// One more than the greatest subscript of `array` in a dimension, within `kLargestExtent`.
std::int64_t extent(const Check& check, const Sym& array, std::size_t dimension) {
  std::map<Sym, Interval> ranges;
  for (const Operand& operand : check.operands) {
    if (!operand.values.empty())
      ranges[operand.declared] = {operand.values.front(), operand.values.back()};
  }
  const IntervalOf known = [&](const Sym& symbol) {
    const auto found = ranges.find(symbol);
    return found == ranges.end() ? std::nullopt : std::optional(found->second);
  };
  Wide greatest = 0;
  const auto note = [&](const Expr& expr) {
    const auto* element = expr.as<Load>();
    if (element != nullptr && element->buffer == array)
      greatest = std::max(greatest, interval(element->index[dimension], known).high);
    return false;
  };
  walk(check.instruction->body, [&](const Stmt& stmt) {
    if (const auto* loop = as<For>(stmt)) {
      ranges[loop->counter] = {interval(loop->lower, known).low,
                               interval(loop->upper, known).high - 1};
    }
    for (const Expr& expr : expressions(stmt)) contains(expr, note);
  });
  return static_cast<std::int64_t>(std::min<Wide>(greatest + 1, kLargestExtent));
}

void add_operands(const Instruction& instruction, Check& check) {
  std::int64_t lanes = 8;
  for (const Sym& parameter : instruction.parameters) {
    if (parameter->memory) lanes = std::max(lanes, constant(parameter->shape.back()).value_or(0));
  }
  for (std::size_t p = 0; p < instruction.parameters.size(); ++p) {
    const Sym& parameter = instruction.parameters[p];
    Operand operand{.declared = parameter,
                    .symbol = parameter,
                    .is_result = instruction.returns && p + 1 == instruction.parameters.size(),
                    .is_immediate = std::ranges::count(instruction.immediates, p) > 0};
    if (parameter->memory) {
      operand.kind = is_addressed(*parameter) ? Kind::Tile : Kind::Row;
      operand.elements = *constant(parameter->shape.back());
    } else if (parameter->role == Role::Array) {
      operand.kind = operand.is_result ? Kind::Number : Kind::Pointer;
      operand.elements = operand.is_result ? 1 : 4 * lanes + 64;
    } else if (parameter->type == Type::Index ||
               (is_integer(parameter->type) &&
                mentions(all_of(instruction.preconditions), parameter))) {
      operand.values =
          admitted_values(instruction, parameter,
                          operand.is_immediate ? 256 : std::max<std::int64_t>(lanes + 2, 65));
      if (operand.values.empty())
        throw Unfit{fmt::format("no value of '{}' meets its preconditions", parameter->name)};
    }
    check.operands.push_back(std::move(operand));
  }
}

bool has_setting(const std::vector<SettingValue>& list, const SettingValue& wanted) {
  return std::ranges::count(list, wanted.setting, &SettingValue::setting) > 0;
}

/// Whether `setter` writes a setting that `user` needs, and none to a constant that it cannot use.
bool can_serve(const Instruction& setter, const Instruction& user) {
  bool serves = false;
  for (const SettingValue& need : user.needs) {
    const auto set = std::ranges::find(setter.sets, need.setting, &SettingValue::setting);
    if (set == setter.sets.end()) continue;
    if (constant(set->value) && constant(need.value) && !same(set->value, need.value)) return false;
    serves = true;
  }
  return serves;
}

void choose_setters(const Target& target, Check& check) {
  if (!check.subject->sets.empty()) {
    const auto user = std::ranges::find_if(target.instructions, [&](const InstructionRef& each) {
      return can_serve(*check.subject, *each);
    });
    if (user == target.instructions.end()) throw Unfit{"no instruction needs what it sets"};
    check.instruction = *user;
    check.setters.push_back(check.subject);
  }
  for (const SettingValue& need : check.instruction->needs) {
    const auto writes_it = [&](const InstructionRef& each) {
      return has_setting(each->sets, need) && can_serve(*each, *check.instruction);
    };
    if (std::ranges::any_of(check.setters, writes_it)) continue;
    const auto setter = std::ranges::find_if(target.instructions, writes_it);
    if (setter == target.instructions.end())
      throw Unfit{fmt::format("no instruction sets '{}' as it needs", need.setting->name)};
    check.setters.push_back(*setter);
  }
  for (const InstructionRef& setter : check.setters) {
    if (!setter->immediates.empty())
      throw Unfit{fmt::format("'{}' sets what it needs from an immediate", setter->name)};
  }
}

std::int64_t tiles_beside(const Check& check, const Operand& tile) {
  return std::ranges::count_if(check.operands, [&](const Operand& other) {
    return other.declared->memory == tile.declared->memory;
  });
}

/// Sizes a tile or a window, and gives the description a flat array for it.
void flatten(const Target& target, std::size_t position, Check& check) {
  Operand& operand = check.operands[position];
  const Symbol& declared = *operand.declared;
  const std::int64_t rows = extent(check, operand.declared, 0);
  Expr stride = declared.shape.back();
  if (operand.kind == Kind::Tile) {
    const Memory& memory = *declared.memory;
    if (packing_of(target, declared) == nullptr) {
      throw Unfit{fmt::format("the {} tiles of '{}' have no lw::packing", name(declared.type),
                              memory.name)};
    }
    // One more shows a write beyond the last row.
    const std::int64_t wanted =
        (rows + memory.rows - 1) / memory.rows + (memory.is_numbered ? 0 : 1);
    operand.registers = std::min(wanted, memory.registers / tiles_beside(check, operand));
    if (operand.registers == 0)
      throw Unfit{fmt::format("'{}' cannot hold all its tiles", memory.name)};
    operand.elements *= operand.registers * memory.rows;
  } else {
    Operand& distance = check.operands[position + 1];
    const std::int64_t columns = extent(check, operand.declared, 1);
    std::erase_if(distance.values, [&](std::int64_t value) {
      return value < columns || value > std::max(columns + 9, kLargestExtent + 1);
    });
    if (distance.values.empty()) throw Unfit{"no stride meets its preconditions"};
    stride = var(distance.declared);
    operand.elements = rows * distance.values.back() + columns;
  }
  operand.symbol = make_symbol({.name = declared.name,
                                .role = Role::Array,
                                .type = declared.type,
                                .shape = {Expr()},
                                .read_only = declared.read_only});
  check.description.body = redirect(
      check.description.body, operand.declared, operand.symbol,
      [&](const std::vector<Expr>& index) { return std::vector{index[0] * stride + index[1]}; });
}

Expr in_doubles(const Expr& expr) {
  const auto* operation = expr.as<Op>();
  if (!is_float(expr.type())) return expr;
  if (operation == nullptr || operation->kind == OpKind::Cast || operation->kind == OpKind::Bitcast)
    return cast(Type::F64, expr);
  std::vector<Expr> operands;
  for (const Expr& operand : operation->operands) operands.push_back(in_doubles(operand));
  return op(operation->kind, std::move(operands));
}

void keep_result_exact(Check& check) {
  Operand& result = check.operands[check.instruction->parameters.size() - 1];
  if (!result.is_result || !is_float(result.declared->type))
    throw Unfit{"it is an approximation, and returns no floating-point value to measure"};
  Symbol wide = *result.declared;
  wide.type = Type::F64;
  result.symbol = make_symbol(std::move(wide));
  check.description.body = transform_stmts(check.description.body, [&](const Stmt& stmt) {
    const auto* assign = as<Assign>(stmt);
    if (assign == nullptr || assign->buffer != result.declared) return stmt;
    if (mentions(assign->value, result.declared))
      throw Unfit{"it is an approximation that reads its own result"};
    return with_node(stmt, Assign{result.symbol, assign->index, in_doubles(assign->value)});
  });
}

bool calls_inexact_function(const Block& body) {
  bool found = false;
  transform(body, [&](const Expr& part) {
    found = found || (part.as<Op>() != nullptr && is_inexact(part.as<Op>()->kind));
    return part;
  });
  return found;
}

/// Tiles of one memory lie side by side, from a start that moves with the turn.
std::int64_t first_register(const Check& check, std::size_t position, std::size_t turn) {
  const Operand& tile = check.operands[position];
  const Memory& memory = *tile.declared->memory;
  std::int64_t before = 0;
  std::int64_t all = 0;
  for (std::size_t o = 0; o < check.operands.size(); ++o) {
    if (check.operands[o].declared->memory != tile.declared->memory) continue;
    if (o < position) before += check.operands[o].registers;
    all += check.operands[o].registers;
  }
  const auto step = static_cast<std::int64_t>(turn);
  if (memory.is_numbered && all == tiles_beside(check, tile))
    return (before + step) % memory.registers;
  return before + (memory.registers - all) * (step % 3) / 2;
}

/// Every combination of immediates if there are few, and else every value of each.
void choose_variants(Check& check) {
  std::size_t combinations = 1;
  std::size_t count = 1;
  bool may_be_wide = false;
  for (const Operand& operand : check.operands) {
    if (operand.is_immediate) {
      combinations = std::min(combinations * operand.values.size(), kMostVariants + 1);
    } else if (operand.kind == Kind::Tile) {
      const Memory& memory = *operand.declared->memory;
      count = std::max<std::size_t>(count, memory.is_numbered ? std::min(memory.registers, 16) : 3);
    } else if (operand.declared->type == Type::Index) {
      may_be_wide =
          may_be_wide || operand.values.front() < INT32_MIN || operand.values.back() > INT32_MAX;
    }
  }
  count = std::max(count, combinations);
  for (std::size_t turn = 0; turn < count * (may_be_wide ? 2 : 1); ++turn) {
    Variant variant{std::vector<std::int64_t>(check.operands.size()), turn >= count};
    std::size_t rest = turn;
    for (std::size_t o = 0; o < check.operands.size(); ++o) {
      const std::vector<std::int64_t>& values = check.operands[o].values;
      if (check.operands[o].kind == Kind::Tile)
        variant.literals[o] = first_register(check, o, turn);
      if (!check.operands[o].is_immediate) continue;
      variant.literals[o] = values[rest % values.size()];
      rest = combinations > kMostVariants ? turn + scramble(turn / values.size() + o) % 997
                                          : rest / values.size();
    }
    check.variants.push_back(std::move(variant));
  }
}

Check plan(const Target& target, const InstructionRef& subject) {
  Check check{.subject = subject, .instruction = subject};
  choose_setters(target, check);
  const Instruction& instruction = *check.instruction;
  add_operands(instruction, check);
  check.description.body = instruction.body;
  for (std::size_t o = 0; o < check.operands.size(); ++o) {
    if (check.operands[o].declared->rank() == 2) flatten(target, o, check);
    if (check.operands[o].elements > kMostElements) throw Unfit{"an operand is too large"};
  }
  check.is_approximate = instruction.ulps > 0 || calls_inexact_function(instruction.body);
  if (check.is_approximate) keep_result_exact(check);
  for (const Operand& operand : check.operands)
    check.description.parameters.push_back(operand.symbol);
  for (const InstructionRef& setter : check.setters) add_operands(*setter, check);
  if (check.operands.size() > kMostOperands) throw Unfit{"it has too many operands"};
  choose_variants(check);
  return check;
}

}  // namespace

std::variant<Check, std::string> plan_check(const Target& target, const InstructionRef& subject) {
  try {
    return plan(target, subject);
  } catch (const Unfit& unfit) {
    return unfit.reason;
  }
}

const Packing* packing_of(const Target& target, const Symbol& row) {
  const auto found = std::ranges::find_if(target.packings, [&](const Packing& packing) {
    return packing.memory == row.memory->name && packing.element == row.type;
  });
  return found == target.packings.end() ? nullptr : &*found;
}

}  // namespace lw::runner::hwcheck
