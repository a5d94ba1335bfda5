#include "rewrites/matcher.h"

#include <algorithm>
#include <functional>

#include "checker/equivalence.h"
#include "ir/polynomial.h"
#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::rewrites {
namespace {

using ir::Expr;
using ir::Load;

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
    if (ir::is_comparison(pattern.kind) && pattern.operands[0].type() == ir::Type::Index &&
        code.operands[0].type() == ir::Type::Index) {
      return unify_index(pattern.operands[0] - pattern.operands[1],
                         code.operands[0] - code.operands[1]);
    }
    const Unifier before = *this;
    if (unify_all(pattern.operands, code.operands)) return true;
    if (!checker::is_commutative(pattern.kind, pattern.operands[0].type())) return false;
    *this = before;
    std::vector<Expr> swapped = code.operands;
    std::swap(swapped[0], swapped[1]);
    return unify_all(pattern.operands, swapped);
  }

  /// Solves for the one index parameter in `pattern`, if it has one.
  bool unify_index(const Expr& pattern, const Expr& code) {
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
    if (!pattern.index.empty()) first.back() = first.back() - pattern.index.front();
    return bind(pattern.buffer, ir::load(element->buffer, std::move(first)));
  }

  bool bind(const ir::Sym& parameter, const Expr& value) {
    const auto found = std::ranges::find(instruction_->parameters, parameter);
    const Expr simple = ir::simplify(value);
    if (found == instruction_->parameters.end()) return false;
    if (std::ranges::any_of(counters_,
                            [&](const ir::Sym& counter) { return ir::mentions(simple, counter); }))
      return false;
    Expr& argument = arguments_[static_cast<std::size_t>(found - instruction_->parameters.begin())];
    if (!argument) argument = simple;
    return ir::same(argument, simple);
  }

  const ir::Instruction* instruction_;
  std::vector<Expr> arguments_;
  std::vector<ir::Sym> counters_;
  bool any_operand_;
  bool may_fuse_;
};

/// The value of each lane, if the instruction only combines the same lane of registers.
Expr lane_value(const ir::Instruction& instruction) {
  const auto* loop = instruction.body.size() == 1 ? ir::as<ir::For>(instruction.body[0]) : nullptr;
  const auto* assign =
      loop != nullptr && loop->body.size() == 1 ? ir::as<ir::Assign>(loop->body[0]) : nullptr;
  if (assign == nullptr || assign->value.as<ir::Op>() == nullptr) return {};
  if (!std::ranges::all_of(instruction.parameters,
                           [](const ir::Sym& parameter) { return parameter->memory != nullptr; }))
    return {};
  const bool crosses_lanes = ir::contains(assign->value, [&](const Expr& part) {
    return part.as<Load>() != nullptr && !ir::same(ir::children(part), {ir::var(loop->counter)});
  });
  return crosses_lanes ? Expr() : assign->value;
}

int size_of(const Expr& expr) {
  int size = 1;
  for (const Expr& child : ir::children(expr)) size += size_of(child);
  return size;
}

}  // namespace

std::optional<ir::Call> match(const std::shared_ptr<const ir::Instruction>& instruction,
                              const ir::Stmt& stmt) {
  Unifier unifier(*instruction, false, true);
  if (!unifier.unify(instruction->body, {stmt})) return std::nullopt;
  if (std::ranges::any_of(unifier.arguments(), [](const Expr& argument) { return !argument; }))
    return std::nullopt;
  return ir::Call{instruction, unifier.arguments()};
}

std::optional<std::vector<Expr>> register_operands(const ir::Target& target, const Expr& value,
                                                   bool may_fuse) {
  std::optional<std::vector<Expr>> best;
  int least_left = INT32_MAX;
  for (const auto& instruction : target.instructions) {
    const Expr pattern = lane_value(*instruction);
    Unifier unifier(*instruction, true, may_fuse);
    if (!pattern || !unifier.unify(pattern, value)) continue;
    std::vector<Expr> operands;
    int left = 0;
    for (const Expr& operand : unifier.arguments()) {
      if (!operand) continue;
      operands.push_back(operand);
      left += size_of(operand);
    }
    if (left >= least_left) continue;
    least_left = left;
    best = std::move(operands);
  }
  return best;
}

}  // namespace lw::rewrites
