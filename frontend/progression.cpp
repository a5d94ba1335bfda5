#include "frontend/progression.h"

#include "frontend/types.h"
#include "ir/index_form.h"
#include "ir/polynomial.h"
#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

using ir::Expr;
using ir::OpKind;
using ir::Polynomial;
using ir::Type;

/// Constants are kept small, so that adding or multiplying a few of them cannot overflow.
constexpr std::int64_t kLargestTerm = std::int64_t{1} << 40;
constexpr std::int64_t kLargestFactor = std::int64_t{1} << 24;
constexpr std::size_t kMostTerms = 24;
constexpr std::size_t kHighestDegree = 8;

using Sum = std::optional<Polynomial>;

bool is_within(const Polynomial& sum, std::int64_t limit) {
  const auto is_small = [&](std::int64_t number) { return number >= -limit && number <= limit; };
  return is_small(sum.offset()) && sum.terms().size() <= kMostTerms &&
         llvm::all_of(sum.terms(), [&](const ir::Term& term) {
           return is_small(term.coefficient) && term.factors.size() <= kHighestDegree;
         });
}

Sum modest(const Polynomial& sum) { return is_within(sum, kLargestTerm) ? Sum(sum) : Sum(); }

Sum congruent(const Expr& value, int bytes);

Sum congruent_operation(const Expr& value, const ir::Op& operation, int bytes) {
  const Sum left = congruent(operation.operands.front(), bytes);
  if (!left || operation.kind == OpKind::Neg) return left ? Sum(*left * -1) : left;
  const Sum right = congruent(operation.operands.back(), bytes);
  if (!right) return right;
  if (operation.kind != OpKind::Mul)
    return modest(operation.kind == OpKind::Add ? *left + *right : *left - *right);
  const bool multiplies_out = is_within(*left, kLargestFactor) && is_within(*right, kLargestFactor);
  return modest(multiplies_out ? *left * *right : Polynomial(ir::cast(Type::Index, value)));
}

/// A sum that equals `value` modulo the size of a type with this many bytes.
Sum congruent(const Expr& value, int bytes) {
  if (const auto* number = value.as<ir::Int>()) {
    const std::int64_t least = llvm::SignExtend64(number->value, 8 * bytes);
    return least < -kLargestTerm ? Sum() : modest(Polynomial(Expr(least)));
  }
  const auto* operation = value.as<ir::Op>();
  if (operation != nullptr && ir::bytes(value.type()) >= bytes) {
    const Expr& operand = operation->operands.front();
    const bool converts = operation->kind == OpKind::Cast || operation->kind == OpKind::Narrow;
    if (converts && ir::is_integer(operand.type())) return congruent(operand, bytes);
    if (operation->kind <= OpKind::Mul) return congruent_operation(value, *operation, bytes);
  }
  return modest(Polynomial(index_of(value)));
}

Sum congruent(const Expr& value) { return congruent(value, ir::bytes(value.type())); }

Sum exact(const Expr& value) { return modest(Polynomial(index_of(value))); }

/// Whether its last operation reduces a result to its type, and is not undefined beyond it.
bool may_wrap(const Expr& value) {
  const Type type = value.type();
  if (type == Type::Index) return false;
  if (ir::is_unsigned(type) || promoted(type) != type) return true;
  const ir::Op* conversion = ir::as_op(value, OpKind::Cast);
  if (conversion == nullptr) return false;
  const Type from = conversion->operands[0].type();
  return ir::is_integer(from) && ir::bytes(from) >= ir::bytes(type);
}

/// The index expression, computed in `type`, which is unsigned and so wraps around.
Expr modulo(Type type, const Expr& index) {
  const auto* operation = index.as<ir::Op>();
  if (operation == nullptr) return convert(type, index);
  if (operation->kind == OpKind::Cast) return convert(type, operation->operands[0]);
  if (operation->kind > OpKind::Mul) return ir::cast(type, index);
  std::vector<Expr> operands;
  for (const Expr& operand : operation->operands) operands.push_back(modulo(type, operand));
  return ir::op(operation->kind, std::move(operands));
}

Expr wrapped_to(Type type, const Expr& index) {
  return convert(type, modulo(ir::bytes(type) == 8 ? Type::U64 : Type::U32, ir::simplify(index)));
}

/// No guard can bound such a value, so index arithmetic on it could not be printed.
bool is_wide_load(const Expr& value) {
  return value.as<ir::Load>() != nullptr && ir::bytes(value.type()) == 8;
}

}  // namespace

Expr as_offset(const Expr& position) {
  const Polynomial sum(position);
  for (const ir::Term& term : sum.terms()) {
    const ir::Op* widening = ir::as_op(term.factors.front(), OpKind::Cast);
    if (term.coefficient != 1 || term.factors.size() > 1 || widening == nullptr ||
        !is_wide_load(widening->operands[0])) {
      continue;
    }
    const Expr base = convert(Type::I64, widening->operands[0]);
    const Polynomial rest = sum - Polynomial(term);
    return rest.constant() == 0 ? base : base + as_offset(rest.expr());
  }
  return ir::simplify(ir::narrow(Type::I64, position));
}

Expr reduced(Type type, const Expr& value) {
  const ir::Op* narrowing = ir::as_op(value, OpKind::Narrow);
  const Expr index = narrowing != nullptr ? narrowing->operands[0] : value;
  if (index.type() != Type::Index) return value;
  return ir::simplify(ir::contains(index, is_wide_load) ? wrapped_to(type, index)
                                                        : ir::cast(type, index));
}

Expr index_of(const Expr& value) { return ir::simplify(ir::as_index(value)); }

Expr collected(const Expr& value) {
  if (value.type() == Type::Index) return ir::simplify(value);
  const auto* operation = value.as<ir::Op>();
  if (operation == nullptr || ir::contains(value, is_wide_load)) return value;
  if (operation->kind == OpKind::Cast) operation = operation->operands[0].as<ir::Op>();
  if (operation == nullptr || !ir::is_integer(operation->operands[0].type()) ||
      (operation->kind != OpKind::Add && operation->kind != OpKind::Sub)) {
    return value;
  }
  const Sum sum = may_wrap(value) ? congruent(value) : exact(value);
  if (!sum) return value;
  const bool is_exact = (Polynomial(index_of(value)) - *sum).constant() == 0;
  return is_exact ? ir::simplify(ir::narrow(value.type(), sum->expr()))
                  : wrapped_to(value.type(), sum->expr());
}

std::optional<Step> step_between(const Expr& before, const Expr& after) {
  if (ir::same(before, after)) return Step{0};
  const bool wraps = may_wrap(before) || may_wrap(after);
  const Sum from = wraps ? congruent(before) : exact(before);
  const Sum to = wraps ? congruent(after) : exact(after);
  if (!from || !to) return {};
  const Polynomial size = *to - *from;
  const std::int64_t least =
      wraps ? llvm::SignExtend64(size.offset(), 8 * ir::bytes(before.type())) : size.offset();
  return Step{(size + Polynomial(Expr(least - size.offset()))).expr(), wraps};
}

Expr advanced(const Expr& start, const Step& step, const Expr& count) {
  const Expr distance = ir::simplify(step.size * count);
  if (ir::constant(distance) == 0) return start;
  if (!step.may_wrap) return ir::simplify(ir::narrow(start.type(), index_of(start) + distance));
  if (const Sum sum = congruent(start)) return wrapped_to(start.type(), sum->expr() + distance);
  return start + wrapped_to(start.type(), distance);
}

}  // namespace lw::frontend
