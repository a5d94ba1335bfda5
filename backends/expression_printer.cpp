#include "backends/expression_printer.h"

#include <fmt/format.h>

#include "backends/address.h"
#include "ir/access.h"
#include "ir/gpu.h"
#include "ir/print.h"
#include "ir/target.h"
#include "support/diagnostic.h"
#include "support/overloaded.h"

namespace lw::backends {
namespace {

using namespace ir;

bool is_shift(OpKind kind) { return kind == OpKind::Shl || kind == OpKind::Shr; }

bool has_compound_form(OpKind kind) {
  return (kind >= OpKind::Add && kind <= OpKind::Rem) ||
         (kind >= OpKind::BitAnd && kind <= OpKind::Shr);
}

/// The type in which C can do an operation of the IR's `type`.
Type working_type(OpKind kind, Type type) {
  const bool may_overflow_int = type == Type::U16 && (kind == OpKind::Mul || kind == OpKind::Shl);
  return may_overflow_int ? Type::U32 : promoted(type);
}

/// Whether C computes the same in both; the IR has two names for 64 bits with a sign.
bool alike(Type a, Type b) { return holds(a, b) && holds(b, a); }

const Expr& without_cast(const Expr& expr) {
  const Op* conversion = as_op(expr, OpKind::Cast);
  return conversion != nullptr ? conversion->operands[0] : expr;
}

}  // namespace

std::size_t register_rank(const Symbol& buffer) {
  if (is_plain(buffer)) return 0;
  return buffer.memory->owner != Team::None && buffer.memory->rows > 1 ? 2 : 1;
}

Code ExpressionPrinter::print(const Expr& expr) const {
  const Type type = expr.type();
  if (type == Type::Index) {
    for (const auto& [index, name] : named) {
      if (same(index, expr)) return name;
    }
  }
  return std::visit(Overloaded{
                        [&](const Int& number) { return dialect_.integer(type, number.value); },
                        [&](const Real& number) { return dialect_.real(type, number.value); },
                        [&](const Var& scalar) { return Code{names_.of(scalar.symbol), type}; },
                        [&](const Load& load) { return element(load); },
                        [&](const Op& op) { return operation(expr, op); },
                        [&](const Unspecified&) { return dialect_.zero(type); },
                    },
                    expr->node);
}

Code ExpressionPrinter::print_signed(const Expr& index) const {
  const Code code = print(index);
  return holds(Type::Index, code.type) ? code : dialect_.convert(Type::Index, code);
}

std::string ExpressionPrinter::subscript(const Expr& index) const {
  const Code code = print(index);
  // Compilers warn of a subscript of type `char`, which may have either sign.
  const bool may_be_char = code.type == Type::I8 || code.type == Type::Bool;
  return "[" + (may_be_char ? dialect_.convert(Type::I32, code) : code).text + "]";
}

std::string ExpressionPrinter::subscripts(const Load& element, std::size_t omitted) const {
  const auto owner = owners_.find(element.buffer.get());
  std::string text;
  for (std::size_t d = owner == owners_.end() ? 0 : owner->second;
       d + omitted < element.index.size(); ++d) {
    text += subscript(element.index[d]);
  }
  return text;
}

std::size_t ExpressionPrinter::written_rank(const Symbol& buffer) const {
  const auto declared = ranks_.find(&buffer);
  return declared != ranks_.end() ? declared->second : buffer.written_rank;
}

Code ExpressionPrinter::element(const Load& element) const {
  const Symbol& buffer = *element.buffer;
  if (!is_plain(buffer)) {
    fail(Problem::Unsupported,
         fmt::format("'{}' is in the memory '{}', which only instructions can reach", buffer.name,
                     buffer.memory->name),
         buffer.where);
  }
  const std::size_t written = written_rank(buffer);
  std::string text = names_.of(element.buffer);
  if (has_parts(buffer)) {
    std::vector<std::string> each;
    for (const Expr& index : element.index) each.push_back(subscript(index));
    text = interleave(buffer.access->parts, each);
  } else if (written == buffer.rank() || (buffer.rank() == 0 && buffer.role == Role::Local)) {
    text += subscripts(element, 0);
  } else if (written == 1) {
    text += subscript(flat_offset(element, ranges_));
  } else {
    fail(Problem::Unsupported,
         fmt::format("'{}' has {} dimensions but is written with {} subscripts", buffer.name,
                     buffer.rank(), written),
         buffer.where);
  }
  return {text, buffer.type};
}

std::string ExpressionPrinter::row(const Load& element) const {
  if (element.buffer->memory && is_plain(*element.buffer)) return this->element(element).text;
  if (!element.buffer->memory || element.index.empty() || constant(element.index.back()) != 0) {
    fail(Problem::Unsupported,
         fmt::format("an instruction needs a whole register of '{}'", element.buffer->name),
         element.buffer->where);
  }
  return names_.of(element.buffer) + subscripts(element, register_rank(*element.buffer));
}

Code ExpressionPrinter::operation(const Expr& expr, const Op& op) const {
  const Type type = expr.type();
  const std::vector<Expr>& operands = op.operands;
  switch (op.kind) {
    case OpKind::Cast:
    case OpKind::Narrow: return conversion(type, operands[0]);
    case OpKind::Neg:
    case OpKind::BitNot:
    case OpKind::Abs: return unary(expr, op);
    case OpKind::Not: return prefix("!", print(operands[0]), type);
    case OpKind::And:
    case OpKind::Or: return infix(print(operands[0]), op.kind, print(operands[1]), type);
    case OpKind::Select: return selection(op);
    case OpKind::Min:
    case OpKind::Max: return extreme(type, op);
    case OpKind::Lt:
    case OpKind::Le:
    case OpKind::Gt:
    case OpKind::Ge:
    case OpKind::Eq:
    case OpKind::Ne: {
      const auto [a, b] = comparable(operands[0], operands[1]);
      return infix(a, op.kind, b, type);
    }
    case OpKind::Add:
    case OpKind::Sub:
    case OpKind::Mul:
    case OpKind::Div:
    case OpKind::Rem:
      return type == Type::Index ? index_arithmetic(expr, op) : value_arithmetic(type, op);
    case OpKind::BitAnd:
    case OpKind::BitOr:
    case OpKind::BitXor:
    case OpKind::Shl:
    case OpKind::Shr: return value_arithmetic(type, op);
    case OpKind::Bitcast: return dialect_.bit_cast(type, print_exactly(operands[0]));
    default: return library_call(type, op);
  }
}

Code ExpressionPrinter::print_exactly(const Expr& expr) const {
  return dialect_.convert(expr.type(), print(expr));
}

Code ExpressionPrinter::library_call(Type type, const Op& op) const {
  std::vector<Code> arguments;
  for (std::size_t i = 0; i < op.operands.size(); ++i) {
    const Code argument = print_exactly(op.operands[i]);
    arguments.push_back(folding.is_newly_constant(op, i) ? dialect_.at_run_time(argument)
                                                         : argument);
  }
  return dialect_.function(op.kind, type, arguments);
}

Code ExpressionPrinter::conversion(Type to, const Expr& operand) const {
  const auto value = constant(operand);
  // Out of range, `lrint` gives some value, where a conversion would be undefined.
  for (const OpKind rounding : {OpKind::Rint, OpKind::Round}) {
    if (const Op* whole = to == Type::I64 ? as_op(operand, rounding) : nullptr)
      return dialect_.to_whole(rounding, print_exactly(whole->operands[0]));
  }
  if (value && is_float(to) && !is_half(to) && is_within({*value, *value}, 24))
    return dialect_.real(to, static_cast<double>(*value));
  if (value && is_integer(to) && Interval{*value, *value}.fits(to))
    return dialect_.integer(to, *value);
  // Narrowing keeps the value. It stays before a conversion to floating point, which is faster from
  // `int`.
  const Op* narrowing = is_float(to) ? nullptr : as_op(operand, OpKind::Narrow);
  const Code code =
      print(narrowing != nullptr && !holds(to, operand.type()) ? narrowing->operands[0] : operand);
  if (to == Type::Bool && code.type != to) {
    return infix(code, OpKind::Ne, dialect_.zero(is_float(code.type) ? code.type : Type::I32), to);
  }
  const bool keeps_value = holds(to, code.type) || (to == Type::Index && !is_float(code.type));
  return keeps_value ? code : dialect_.convert(to, code);
}

Code ExpressionPrinter::unary(const Expr& expr, const Op& op) const {
  const Type type = expr.type();
  Code operand = print(op.operands[0]);
  if (op.kind == OpKind::Abs && is_unsigned(type)) return operand;
  const bool int_will_do = type == Type::Index && promoted(operand.type) == Type::I32 &&
                           ranges_.of(expr).fits(Type::I32);
  const Type working = int_will_do ? Type::I32 : promoted(type);
  if (!alike(promoted(operand.type), working) || operand.type == Type::Bool)
    operand = dialect_.convert(working, operand);
  const Code result = op.kind == OpKind::Abs
                          ? dialect_.function(op.kind, promoted(operand.type), {operand})
                          : prefix(spelling(op.kind), operand, promoted(operand.type));
  return bytes(type) < 4 ? dialect_.convert(type, result) : result;
}

Code ExpressionPrinter::index_arithmetic(const Expr& expr, const Op& op) const {
  Code a = print_signed(op.operands[0]);
  Code b = print_signed(op.operands[1]);
  const Type common = common_type(a.type, b.type);
  const Expr widest = op.kind == OpKind::Rem ? op.operands[0] / op.operands[1] : expr;
  if (common == Type::U32 || (common == Type::I32 && !ranges_.of(widest).fits(Type::I32))) {
    Code& widened = a.is_literal ? b : a;
    widened = dialect_.convert(Type::Index, widened);
  }
  return infix(a, op.kind, b, common_type(a.type, b.type));
}

Code ExpressionPrinter::value_arithmetic(Type type, const Op& op) const {
  const Type working = working_type(op.kind, type);
  Code a = print(op.operands[0]);
  Code b = print(op.operands[1]);
  const auto result_type = [&] {
    return is_shift(op.kind) ? promoted(a.type) : common_type(a.type, b.type);
  };
  for (Code* operand : {&a, &b}) {
    if (!alike(result_type(), working)) *operand = dialect_.convert(working, *operand);
  }
  const Code result = infix(a, op.kind, b, result_type());
  return bytes(type) < 4 ? dialect_.convert(type, result) : result;
}

std::pair<Code, Code> ExpressionPrinter::comparable(const Expr& a, const Expr& b) const {
  const Type type = a.type();
  Code left = print(a);
  Code right = print(b);
  const auto keeps = [&](const Code& code) {
    const Type common = common_type(left.type, right.type);
    const bool is_small = code.is_literal && code.type == Type::I32 && code.text[0] != '-';
    return holds(common, code.type) || (is_small && is_unsigned(common));
  };
  for (Code* operand : {&left, &right}) {
    // Compilers warn when a truth value meets a number.
    const bool is_odd_bool = operand->type == Type::Bool && type != Type::Bool;
    if (is_odd_bool || (operand->type == Type::U64 && !(keeps(left) && keeps(right))))
      *operand = dialect_.convert(type, *operand);
  }
  for (Code* operand : {&left, &right}) {
    if (!keeps(left) || !keeps(right)) *operand = dialect_.convert(type, *operand);
  }
  return {left, right};
}

Code ExpressionPrinter::extreme(Type type, const Op& op) const {
  const auto operand = [&](std::size_t i) {
    return type == Type::Index ? print_signed(op.operands[i]) : print(op.operands[i]);
  };
  const Code a = operand(0);
  const Code b = operand(1);
  const bool int_will_do = a.type == Type::I32 && b.type == Type::I32 && !dialect_.is_c();
  return dialect_.extreme(op.kind, int_will_do && type == Type::Index ? Type::I32 : type, a, b);
}

Code ExpressionPrinter::selection(const Op& op) const {
  const Code condition = print(op.operands[0]);
  const auto [then, otherwise] = comparable(op.operands[1], op.operands[2]);
  return {
      fmt::format("{} ? {} : {}", condition.at(Binding::Or), then.at(Binding::Or), otherwise.text),
      then.type == otherwise.type ? then.type : common_type(then.type, otherwise.type),
      Binding::Conditional};
}

std::string ExpressionPrinter::assignment(const Assign& assign) const {
  const Type target = assign.buffer->type;
  const Expr& result = without_cast(assign.value);
  const auto* op = result.as<Op>();
  if (op != nullptr && has_compound_form(op->kind) && target != Type::Bool && !is_half(target) &&
      same(without_cast(op->operands[0]), load(assign.buffer, assign.index))) {
    const Code operand = print(op->operands[1]);
    const Type working = is_shift(op->kind) ? promoted(target) : common_type(target, operand.type);
    const bool is_direct = result.type() == target || bytes(result.type()) >= 4;
    if (is_direct && alike(working, working_type(op->kind, result.type())))
      return fmt::format("{}= {}", spelling(op->kind), operand.text);
  }
  return "= " + print(assign.value).text;
}

}  // namespace lw::backends
