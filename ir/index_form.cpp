#include "ir/index_form.h"

#include <bit>

#include "ir/interval.h"
#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::ir {
namespace {

class Converter {
 public:
  explicit Converter(const FitsTest& test, Expr given = {})
      : test_(test), given_(std::move(given)) {}

  Expr exact(const Expr& value) const {
    if (value.type() == Type::Index) return value;
    const auto number = constant(value);
    if (number && *number != INT64_MIN) return *number;
    const auto* operation = value.as<Op>();
    const Expr result =
        operation != nullptr && is_integer(value.type()) ? exact(value, *operation) : Expr();
    return result ? result : cast(Type::Index, value);
  }

  Expr everywhere(const Expr& expr) const {
    if (!is_lazy(expr))
      return at_the_top(map_children(expr, [&](const Expr& part) { return everywhere(part); }));
    std::vector<Expr> operands = children(expr);
    operands[0] = everywhere(operands[0]);
    for (std::size_t i = 1; i < operands.size(); ++i) {
      const bool needs_truth = i == 1 && as_op(expr, OpKind::Or) == nullptr;
      operands[i] =
          where(needs_truth ? operands[0] : negation(operands[0])).everywhere(operands[i]);
    }
    return same(operands, children(expr)) ? expr : op(expr.as<Op>()->kind, std::move(operands));
  }

 private:
  Expr at_the_top(const Expr& part) const {
    const auto* operation = part.as<Op>();
    if (operation == nullptr || !is_integer(operation->operands[0].type())) return part;
    const std::vector<Expr>& operands = operation->operands;
    if (operation->kind == OpKind::Cast && part.type() == Type::Index) {
      const Expr index = exact(operands[0]);
      return same(index, part) ? part : index;
    }
    if (!is_comparison(operation->kind) || operands[0].type() == Type::Index || reads_memory(part))
      return part;
    const Expr compared = op(operation->kind, {exact(operands[0]), exact(operands[1])});
    // A 64-bit result that may wrap has no place among indices: they are printed with a sign.
    const bool wraps = contains(compared, [](const Expr& inner) {
      const Op* conversion = as_op(inner, OpKind::Cast);
      return conversion != nullptr && inner.type() == Type::Index &&
             conversion->operands[0].type() == Type::U64 &&
             conversion->operands[0].as<Var>() == nullptr;
    });
    return wraps ? part : compared;
  }

  /// For an operand that is evaluated only under this condition.
  Converter where(const Expr& condition) const {
    if (!is_invariant(condition) || can_trap(condition)) return *this;
    return Converter(test_, given_ ? all_of({given_, condition}) : condition);
  }

  /// Null if the operation has no exact form.
  Expr exact(const Expr& value, const Op& operation) const {
    const Type type = value.type();
    const std::vector<Expr>& operands = operation.operands;
    switch (operation.kind) {
      case OpKind::Narrow: return operands[0];
      case OpKind::Cast: {
        const Type from = operands[0].type();
        if (!is_integer(from)) return {};
        const bool widens =
            from != Type::Index && lowest(from) >= lowest(type) && highest(from) <= highest(type);
        return widens ? exact(operands[0]) : if_it_fits(exact(operands[0]), type);
      }
      case OpKind::Neg:
      case OpKind::Add:
      case OpKind::Sub:
      case OpKind::Mul:
        return is_signed(type) ? on_indices(operation) : if_it_fits(congruent(value), type);
      case OpKind::Min:
        // Only the clamped value is sure to fit the type in which indices are printed.
        if (type == Type::U64 && reads_memory(operands[0]) && constant(operands[1])) return {};
        return on_indices(operation);
      case OpKind::Div:
      case OpKind::Rem:
      case OpKind::Max: return on_indices(operation);
      case OpKind::Select:
        return select(operands[0], where(operands[0]).exact(operands[1]),
                      where(negation(operands[0])).exact(operands[2]));
      case OpKind::Shl:
      case OpKind::Shr:
      case OpKind::BitAnd: return by_power_of_two(operation, type);
      default: return {};
    }
  }

  Expr by_power_of_two(const Op& operation, Type type) const {
    const std::int64_t right = constant(operation.operands[1]).value_or(-1);
    const bool is_mask = operation.kind == OpKind::BitAnd;
    if (const Expr multiple = is_mask ? rounded_down(operation, type) : Expr()) return multiple;
    if (right < 0 || right >= (is_mask ? std::int64_t{1} << 32 : 32)) return {};
    if (is_mask && !std::has_single_bit(static_cast<std::uint64_t>(right) + 1)) return {};
    const Expr power = is_mask ? right + 1 : std::int64_t{1} << right;
    const Expr left = exact(operation.operands[0]);
    if (operation.kind == OpKind::Shl) return if_it_fits(left * power, type);
    // Shifts and masks round down, which is truncation only from zero up.
    if (is_signed(type) && !if_it_fits(left, Type::U64)) return {};
    return is_mask ? left % power : left / power;
  }

  /// `n & ~3` as `4 * (n / 4)`; null for any other mask.
  Expr rounded_down(const Op& masking, Type type) const {
    const auto* mask = masking.operands[1].as<Int>();
    if (mask == nullptr) return {};
    const std::uint64_t negated = 0 - static_cast<std::uint64_t>(mask->value);
    const std::uint64_t power = type == Type::U32 ? negated & UINT32_MAX : negated;
    if (power > UINT16_MAX || !std::has_single_bit(power)) return {};
    const Expr left = exact(masking.operands[0]);
    if (is_signed(type) && !if_it_fits(left, Type::U64)) return {};
    const Expr size = static_cast<std::int64_t>(power);
    return size * (left / size);
  }

  Expr on_indices(const Op& operation) const {
    std::vector<Expr> operands;
    operands.reserve(operation.operands.size());
    for (const Expr& operand : operation.operands) operands.push_back(exact(operand));
    return op(operation.kind, std::move(operands));
  }

  /// An index that equals the unsigned `value` modulo the size of its type.
  Expr congruent(const Expr& value) const {
    if (const auto* number = value.as<Int>())
      return number->value == INT64_MIN ? exact(value) : Expr(number->value);
    const auto* operation = value.as<Op>();
    if (operation == nullptr) return exact(value);
    if (operation->kind == OpKind::Cast && is_integer(operation->operands[0].type()))
      return exact(operation->operands[0]);
    if (operation->kind > OpKind::Mul) return exact(value);
    std::vector<Expr> operands;
    operands.reserve(operation->operands.size());
    for (const Expr& operand : operation->operands) operands.push_back(congruent(operand));
    return op(operation->kind, std::move(operands));
  }

  Expr if_it_fits(const Expr& index, Type type) const {
    const Interval range = interval(index);
    if (range.fits(type)) return index;
    // Constants this large mean hashing, and multiplying them out could overflow.
    const bool hashes = contains(index, [](const Expr& part) {
      const std::int64_t value = constant(part).value_or(0);
      return value > INT32_MAX || value < INT32_MIN;
    });
    // `n >= 4 ? n - 4 : n` does not wrap.
    const bool needs_condition = given_ && is_unsigned(type) && range.low < 0;
    const Expr tested = needs_condition ? select(given_, index, Expr(0)) : index;
    return !hashes && test_ && test_(simplify(tested), type) ? index : Expr();
  }

  const FitsTest& test_;
  Expr given_;  ///< Under which alone the value is used; may be null.
};

}  // namespace

Expr as_index(const Expr& value, const FitsTest& fits) { return Converter(fits).exact(value); }

Expr with_index_arithmetic(const Expr& expr, const FitsTest& fits) {
  return Converter(fits).everywhere(expr);
}

}  // namespace lw::ir
