#include "rewrites/matcher.h"

#include <algorithm>
#include <functional>
#include <map>

#include "checker/equivalence.h"
#include "checker/modular.h"
#include "ir/index_form.h"
#include "ir/math_function.h"
#include "ir/polynomial.h"
#include "ir/simplify.h"
#include "ir/target.h"
#include "ir/traverse.h"

namespace lw::rewrites {
namespace {

using ir::Expr;
using ir::Load;

/// A comparison of indices, as `difference < 0`, `== 0` or `!= 0`.
struct LaneTest {
  ir::OpKind kind;
  Expr difference;
};

std::optional<LaneTest> as_lane_test(const Expr& expr) {
  if (expr.type() != ir::Type::Bool) return std::nullopt;
  const Expr on_indices = ir::with_index_arithmetic(expr);
  const auto* test = on_indices.as<ir::Op>();
  if (test == nullptr || !ir::is_comparison(test->kind) ||
      test->operands[0].type() != ir::Type::Index)
    return std::nullopt;
  const Expr excess = test->operands[0] - test->operands[1];
  switch (test->kind) {
    case ir::OpKind::Le: return LaneTest{ir::OpKind::Lt, excess - 1};
    case ir::OpKind::Gt: return LaneTest{ir::OpKind::Lt, 0 - excess};
    case ir::OpKind::Ge: return LaneTest{ir::OpKind::Lt, -1 - excess};
    default: return LaneTest{test->kind, excess};
  }
}

/// Without the constant that limits each minimum. What the host prepares is for a whole array.
Expr untiled(const Expr& condition) {
  return ir::transform(condition, [](const Expr& part) {
    const ir::Op* least = ir::as_op(part, ir::OpKind::Min);
    if (least == nullptr) return part;
    if (ir::constant(least->operands[0])) return least->operands[1];
    return ir::constant(least->operands[1]) ? least->operands[0] : part;
  });
}

/// The first element of a register that `expr` reads, or null.
Expr register_element(const Expr& expr) {
  Expr found;
  ir::contains(expr, [&](const Expr& part) {
    if (part.as<Load>() != nullptr && part.as<Load>()->buffer->memory) found = part;
    return static_cast<bool>(found);
  });
  return found;
}

/// The outermost minimum in `expr` that reads a register, or null.
Expr first_minimum(const Expr& expr) {
  Expr found;
  ir::contains(expr, [&](const Expr& part) {
    if (ir::as_op(part, ir::OpKind::Min) != nullptr && register_element(part)) found = part;
    return static_cast<bool>(found);
  });
  return found;
}

/// Finds values for an instruction's parameters. A copy is a point to backtrack to.
class Unifier {
 public:
  /// With `any_operand`, a register parameter stands for any expression of its type.
  Unifier(const ir::Instruction& instruction, bool any_operand, bool may_fuse)
      : instruction_(&instruction),
        arguments_(instruction.parameters.size()),
        any_operand_(any_operand),
        may_fuse_(may_fuse) {}

  const std::vector<Expr>& arguments() const { return arguments_; }

  bool unify(const ir::Block& pattern, const ir::Block& code) {
    return std::ranges::equal(pattern, code,
                              [&](const ir::Stmt& a, const ir::Stmt& b) { return unify(a, b); });
  }

  bool unify(const Expr& pattern, const Expr& code) {
    if (pattern.type() != code.type()) return false;
    if (pattern.type() == ir::Type::Index) return unify_index(pattern, code);
    if (const auto* scalar = pattern.as<ir::Var>()) return bind(scalar->symbol, code);
    if (const auto* element = pattern.as<Load>())
      return any_operand_ ? bind(element->buffer, code) : unify_element(*element, code);
    const auto* operation = pattern.as<ir::Op>();
    if (operation == nullptr) return ir::same(pattern, code);
    const auto is_from_index = [](const Expr& part) { return part.type() == ir::Type::Index; };
    if (const Expr index = checker::congruent_index(pattern);
        index && ir::contains(pattern, is_from_index)) {
      const Expr wanted = checker::congruent_index(code);
      return wanted && unify_index(index, wanted);
    }
    if (const auto test = as_lane_test(pattern)) {
      const auto other = as_lane_test(instruction_->prepare.empty() ? code : untiled(code));
      return other && test->kind == other->kind &&
             (unify_index(test->difference, other->difference) ||
              (test->kind != ir::OpKind::Lt &&
               unify_index(test->difference, 0 - other->difference)));
    }
    if (operation->kind == ir::OpKind::Select && instruction_->queueing == ir::Queueing::Issues)
      return unify_filling(operation->operands, code);
    const auto* other = code.as<ir::Op>();
    if (other != nullptr && other->kind == operation->kind)
      return unify_operands(*operation, *other);
    const Expr plain =
        may_fuse_ || operation->kind != ir::OpKind::Fma ? checker::plain_form(pattern) : Expr();
    return plain && unify(plain, code);
  }

 private:
  bool unify(const ir::Stmt& pattern, const ir::Stmt& code) {
    if (pattern->node.index() != code->node.index()) return false;
    if (const auto* a = ir::as<ir::For>(pattern)) {
      const ir::For& b = *ir::as<ir::For>(code);
      if (!unify_index(a->upper - a->lower, b.upper - b.lower)) return false;
      counters_.push_back(a->counter);
      last_values_.emplace_back(a->counter, a->upper - 1);
      return unify(a->body,
                   ir::substitute(b.body, {{b.counter, ir::var(a->counter) - a->lower + b.lower}}));
    }
    const auto* a = ir::as<ir::If>(pattern);
    const auto* b = ir::as<ir::If>(code);
    if (a != nullptr)
      return unify(a->condition, b->condition) && unify(a->then, b->then) &&
             unify(a->otherwise, b->otherwise);
    return ir::as<ir::Assign>(pattern) != nullptr &&
           unify_all(ir::expressions(pattern), ir::expressions(code));
  }

  bool unify_all(const std::vector<Expr>& patterns, const std::vector<Expr>& code) {
    return std::ranges::equal(patterns, code,
                              [&](const Expr& a, const Expr& b) { return unify(a, b); });
  }

  bool unify_operands(const ir::Op& pattern, const ir::Op& code) {
    const Unifier before = *this;
    if (unify_all(pattern.operands, code.operands)) return true;
    if (!checker::is_commutative(pattern.kind, pattern.operands[0].type())) return false;
    *this = before;
    std::vector<Expr> swapped = code.operands;
    std::swap(swapped[0], swapped[1]);
    return unify_all(pattern.operands, swapped);
  }

  /// A copy that fills what lies beyond a limit also serves code that never gets there.
  bool unify_filling(const std::vector<Expr>& pattern, const Expr& code) {
    const Unifier before = *this;
    // The condition comes last, as it may be on subscripts that the element determines.
    if (const ir::Op* choice = ir::as_op(code, ir::OpKind::Select);
        choice != nullptr && unify_all({pattern.rbegin(), pattern.rend()},
                                       {choice->operands.rbegin(), choice->operands.rend()}))
      return true;
    *this = before;
    const auto test = as_lane_test(pattern[0]);
    if (!test || !unify(pattern[1], code)) return false;
    Expr limit;
    ir::Sym open;
    for (const std::size_t i : parameters_in(test->difference)) {
      if (!arguments_[i]) open = instruction_->parameters[i];
      if (extents_.contains(i)) limit = extents_.at(i);
    }
    if (open && !limit)
      limit = ir::substitute(ir::substitute(test->difference, last_values_), {{open, 0}}) + 1;
    return open && bind(open, limit);
  }

  std::vector<std::size_t> parameters_in(const Expr& pattern) const {
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      if (ir::mentions(pattern, instruction_->parameters[i])) found.push_back(i);
    }
    return found;
  }

  /// Solves for the one index parameter in `pattern` that is still open, if it has one.
  bool unify_index(Expr pattern, const Expr& code) {
    if (const auto mentioned = parameters_in(pattern); mentioned.size() > 1) {
      for (const std::size_t i : mentioned) {
        if (arguments_[i] && instruction_->parameters[i]->role == ir::Role::Parameter)
          pattern = ir::substitute(pattern, {{instruction_->parameters[i], arguments_[i]}});
      }
    }
    const ir::Polynomial difference(ir::simplify(pattern - code));
    for (const ir::Sym& parameter : instruction_->parameters) {
      if (!ir::mentions(pattern, parameter)) continue;
      const auto parts = difference.linear_in(parameter);
      const std::int64_t slope = parts ? parts->slope.constant().value_or(0) : 0;
      return parts && std::abs(slope) == 1 && bind(parameter, (parts->rest * -slope).expr());
    }
    return difference.constant() == 0;
  }

  bool unify_element(const Load& pattern, const Expr& code) {
    const auto* element = code.as<Load>();
    if (element == nullptr || element->index.size() < pattern.index.size()) return false;
    std::vector<Expr> first = element->index;
    if (ir::is_window(*pattern.buffer)) return unify_window(pattern, *element);
    if (pattern.index.size() == 2) {
      Expr& row = first[first.size() - 2];
      row = row - pattern.index.front();
    }
    if (!pattern.index.empty()) {
      Expr offset = pattern.index.back();
      // A gather takes its offsets from a register.
      if (ir::as_op(offset, ir::OpKind::Min) != nullptr && register_element(offset)) {
        const Expr clamp = first_minimum(first.back());
        if (!clamp || !unify_clamp(offset, clamp)) return false;
        offset = clamp;
      } else if (const Expr offsets = register_element(offset)) {
        const Expr given = register_element(first.back());
        if (!given || !unify(offsets, given)) return false;
        offset = ir::cast(ir::Type::Index, given);
      } else if (const ir::Sym stride = stride_in(offset)) {
        const auto steps = ir::Polynomial(ir::simplify(first.back())).linear_in(counters_.back());
        if (!steps || !bind(stride, steps->slope.expr())) return false;
        offset = ir::substitute(offset, {{stride, steps->slope.expr()}});
      } else if (const auto* lane = offset.as<ir::Var>();
                 lane != nullptr && pattern.buffer->memory &&
                 std::ranges::count(instruction_->parameters, lane->symbol) > 0) {
        if (!bind(lane->symbol, first.back())) return false;
        offset = first.back();
      }
      first.back() = first.back() - offset;
    }
    return bind(pattern.buffer, ir::load(element->buffer, std::move(first)));
  }

  /// Where a subscript has a parameter, that takes the whole offset, and the window starts at 0.
  bool unify_window(const Load& pattern, const Load& element) {
    std::vector<Expr> first = element.index;
    for (std::size_t d = 0; d < 2; ++d) {
      Expr& start = first[first.size() - 2 + d];
      const bool has_offset = !parameters_in(pattern.index[d]).empty();
      if (has_offset && !unify_index(pattern.index[d], start)) return false;
      for (const std::size_t i : parameters_in(pattern.index[d]))
        extents_[i] = element.buffer->shape[first.size() - 2 + d];
      start = has_offset ? Expr(0) : start - pattern.index[d];
    }
    const auto window = std::ranges::find(instruction_->parameters, pattern.buffer);
    return window != instruction_->parameters.end() &&
           bind(*std::next(window), element.buffer->shape.back()) &&
           bind(pattern.buffer, ir::load(element.buffer, std::move(first)));
  }

  /// For subscripts such as `min(max(places[l], 0), last)`.
  bool unify_clamp(const Expr& pattern, const Expr& code) {
    if (!register_element(pattern)) return unify_index(pattern, code);
    if (pattern.as<Load>() != nullptr) return unify(pattern, code);
    const ir::Op* other = ir::as_op(code, pattern.as<ir::Op>()->kind);
    return other != nullptr &&
           std::ranges::equal(ir::children(pattern), other->operands,
                              [&](const Expr& a, const Expr& b) { return unify_clamp(a, b); });
  }

  /// The parameter by which the innermost counter is multiplied in `offset`, or null.
  ir::Sym stride_in(const Expr& offset) const {
    if (counters_.empty() || offset.as<ir::Op>() == nullptr) return {};
    const auto steps = ir::Polynomial(offset).linear_in(counters_.back());
    const Expr slope = steps ? steps->slope.expr() : Expr();
    return slope && slope.as<ir::Var>() != nullptr ? slope.as<ir::Var>()->symbol : nullptr;
  }

  bool bind(const ir::Sym& parameter, const Expr& value) {
    const auto found = std::ranges::find(instruction_->parameters, parameter);
    const Expr simple = ir::simplify(value);
    if (found == instruction_->parameters.end()) return false;
    const auto is_mentioned = [&](const ir::Sym& symbol) { return ir::mentions(simple, symbol); };
    if (std::ranges::any_of(counters_, is_mentioned) ||
        std::ranges::any_of(instruction_->parameters, is_mentioned))
      return false;
    Expr& argument = arguments_[static_cast<std::size_t>(found - instruction_->parameters.begin())];
    if (!argument) argument = simple;
    return ir::same(argument, simple);
  }

  const ir::Instruction* instruction_;
  std::vector<Expr> arguments_;
  std::vector<ir::Sym> counters_;
  ir::Substitution last_values_;
  /// For a parameter that is an offset in a window, the buffer's extent there.
  std::map<std::size_t, Expr> extents_;
  bool any_operand_;
  bool may_fuse_;
};

/// What the instruction gives each lane `l` of its result, if that is an operation on registers and
/// on numbers such as a shift count.
Expr formula(const ir::Instruction& instruction) {
  const auto* loop = instruction.body.size() == 1 ? ir::as<ir::For>(instruction.body[0]) : nullptr;
  const auto* assign =
      loop != nullptr && loop->body.size() == 1 ? ir::as<ir::Assign>(loop->body[0]) : nullptr;
  if (assign == nullptr || assign->value.as<ir::Op>() == nullptr) return {};
  const bool is_in_registers = std::ranges::all_of(instruction.parameters, [](const ir::Sym& each) {
    return each->memory != nullptr || each->type == ir::Type::Index;
  });
  return is_in_registers ? assign->value : Expr();
}

/// The value of each lane, if the instruction only combines the same lane of `lanes`-wide registers
/// and numbers such as a shift count.
Expr lane_value(const ir::Instruction& instruction, std::int64_t lanes) {
  const Expr value = formula(instruction);
  if (!value) return {};
  const auto* loop = ir::as<ir::For>(instruction.body[0]);
  if (ir::constant(loop->upper) != lanes) return {};
  const Expr others = ir::transform(value, [&](const Expr& part) {
    const bool is_own_lane =
        part.as<Load>() != nullptr && ir::same(ir::children(part), {ir::var(loop->counter)});
    return is_own_lane ? ir::unspecified(part.type()) : part;
  });
  return ir::reads_memory(others) || ir::mentions(others, loop->counter) ? Expr() : value;
}

/// A quick test that rules out most instructions.
bool writes_alike(const ir::Block& pattern, const ir::Block& code) {
  if (pattern.empty() || code.empty()) return true;
  if (pattern[0]->node.index() != code[0]->node.index()) return false;
  if (const auto* a = ir::as<ir::Assign>(pattern[0])) {
    const ir::Assign& b = *ir::as<ir::Assign>(code[0]);
    return a->value.type() == b.value.type() &&
           (a->value.as<ir::Op>() == nullptr || b.value.as<Load>() == nullptr);
  }
  return ir::blocks(code[0]).empty() ||
         writes_alike(*ir::blocks(pattern[0])[0], *ir::blocks(code[0])[0]);
}

/// Whether each of its registers is in the target's first memory for rows of that type and length,
/// which is where scripts put them.
bool has_usual_rows(const ir::Target& target, const ir::Instruction& instruction) {
  return std::ranges::all_of(instruction.parameters, [&](const ir::Sym& parameter) {
    if (!parameter->memory) return true;
    const auto first = std::ranges::find_if(target.memories, [&](const auto& memory) {
      const ir::RegisterType* row = memory->type_for(parameter->type);
      return row != nullptr && row->lanes == ir::constant(parameter->shape.back());
    });
    return first != target.memories.end() && *first == parameter->memory;
  });
}

int size_of(const Expr& expr) {
  int size = 1;
  for (const Expr& child : ir::children(expr)) size += size_of(child);
  return size;
}

}  // namespace

std::optional<ir::Call> match(const std::shared_ptr<const ir::Instruction>& instruction,
                              const ir::Stmt& stmt) {
  if (!writes_alike(instruction->body, {stmt})) return std::nullopt;
  Unifier unifier(*instruction, false, true);
  if (!unifier.unify(instruction->body, {stmt})) return std::nullopt;
  if (std::ranges::any_of(unifier.arguments(), [](const Expr& argument) { return !argument; }))
    return std::nullopt;
  return ir::Call{instruction, unifier.arguments()};
}

bool is_optional_approximation(const ir::Instruction& instruction) {
  const Expr value = instruction.ulps > 0 ? formula(instruction) : Expr();
  return value && !ir::contains(value, [](const Expr& part) {
           return part.as<ir::Op>() != nullptr && ir::is_inexact(part.as<ir::Op>()->kind);
         });
}

bool has_immediates(const ir::Instruction& instruction, const std::vector<Expr>& arguments) {
  ir::Substitution values;
  for (const std::size_t i : instruction.immediates) {
    if (!arguments[i] || !ir::constant(arguments[i])) return false;
    values.emplace_back(instruction.parameters[i], arguments[i]);
  }
  return values.empty() || ir::constant(ir::simplify(
                               ir::substitute(ir::all_of(instruction.preconditions), values))) != 0;
}

std::optional<std::vector<Expr>> register_operands(const ir::Target& target, const Expr& value,
                                                   std::int64_t lanes, const ir::Kernel& kernel) {
  std::optional<std::vector<Expr>> best;
  int least_left = INT32_MAX;
  for (const auto& instruction : target.instructions) {
    if (!instruction->returns || instruction->parameters.back()->type != value.type()) continue;
    const Expr pattern = lane_value(*instruction, lanes);
    if (!pattern) continue;
    if (is_optional_approximation(*instruction) && !kernel.allows(ir::OptIn::Approximate)) continue;
    Unifier unifier(*instruction, true, kernel.allows(ir::OptIn::Contract));
    if (!unifier.unify(pattern, value) || !has_usual_rows(target, *instruction) ||
        !has_immediates(*instruction, unifier.arguments()))
      continue;
    std::vector<Expr> operands;
    int left = 0;
    for (const Expr& operand : unifier.arguments()) {
      if (!operand || operand.type() == ir::Type::Index) continue;
      operands.push_back(operand);
      left += size_of(operand);
    }
    if (left >= least_left) continue;
    least_left = left;
    best = std::move(operands);
  }
  return best;
}

std::vector<Formula> formulas(const ir::Target& target, ir::Type type) {
  std::vector<Formula> found;
  for (const auto& instruction : target.instructions) {
    const std::vector<ir::Sym>& parameters = instruction->parameters;
    if (!instruction->returns || parameters.back()->type != type ||
        !std::ranges::all_of(parameters,
                             [](const ir::Sym& each) { return each->memory != nullptr; }))
      continue;
    const Expr value = formula(*instruction);
    if (value && has_usual_rows(target, *instruction)) found.push_back({instruction, value});
  }
  return found;
}

}  // namespace lw::rewrites
