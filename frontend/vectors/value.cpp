#include "frontend/vectors/value.h"

#include "frontend/types.h"
#include "ir/polynomial.h"
#include "ir/scalar.h"
#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

using ir::Expr;
using ir::OpKind;
using ir::Type;

std::size_t size_of(Type type) { return static_cast<std::size_t>(ir::bytes(type)); }
bool is_number(const Expr& value) { return value.as<ir::Int>() != nullptr; }
bool is_sized_integer(Type type) { return ir::is_integer(type) && type != Type::Index; }

Expr cast_to(Type type, const Expr& value) { return folded(ir::cast(type, value)); }

Expr as_type(Type type, const Expr& value) {
  if (!ir::is_float(type) && !ir::is_float(value.type())) return cast_to(type, value);
  const ir::Op* inner = ir::as_op(value, OpKind::Bitcast);
  return inner != nullptr ? as_type(type, inner->operands[0]) : reinterpreted(type, value);
}

Expr shifted(OpKind kind, const Expr& value, std::size_t bytes) {
  if (bytes == 0) return value;
  return folded(ir::op(kind, {value, number(Type::I32, 8 * static_cast<int>(bytes))}));
}

/// How many of the first bytes follow one another in one number: a power of two.
std::size_t run_of(std::span<const Byte> bytes) {
  std::size_t length = 1;
  while (length < bytes.size() && bytes[length].whole.get() == bytes[0].whole.get() &&
         bytes[length].position == bytes[0].position + static_cast<int>(length)) {
    ++length;
  }
  return std::bit_floor(length);
}

/// Whether it is an integer constant, or a `?:` between such.
bool is_choice_of_numbers(const Expr& value) {
  const ir::Op* choice = ir::as_op(value, OpKind::Select);
  return choice == nullptr ? is_number(value)
                           : is_choice_of_numbers(choice->operands[1]) &&
                                 is_choice_of_numbers(choice->operands[2]);
}

Expr folded_choice(const Expr& expr, const std::vector<Expr>& operands) {
  if (const auto known = ir::constant(operands[0])) return operands[*known != 0 ? 1 : 2];
  if (is_number(operands[1]) && ir::same(operands[1], operands[2])) return operands[1];
  if (expr.type() != Type::Bool || !is_number(operands[1])) return expr;
  return ir::simplify(ir::constant(operands[1]) == 1
                          ? ir::op(OpKind::Or, {operands[0], operands[2]})
                          : ir::op(OpKind::And, {ir::negation(operands[0]), operands[2]}));
}

Expr folded_conversion(const Expr& expr, const Expr& operand) {
  const Type type = expr.type();
  if (type == Type::Index || operand.type() == Type::Index) {
    const Expr plain = ir::simplify(expr);
    const bool wraps = type != Type::Index && is_number(operand) && !is_number(plain);
    return wraps ? convert(type, operand) : plain;
  }
  if (ir::children(operand).empty() && is_constant(operand)) return convert(type, operand);
  const ir::Op* inner = ir::as_op(operand, OpKind::Cast);
  const bool keeps_low_bits =
      inner != nullptr && is_sized_integer(type) && is_sized_integer(operand.type()) &&
      is_sized_integer(inner->operands[0].type()) && ir::bytes(type) <= ir::bytes(operand.type());
  return keeps_low_bits ? cast_to(type, inner->operands[0]) : expr;
}

Expr folded_numbers(const Expr& expr, const ir::Op& operation) {
  const ir::Wide a = ir::literal(operation.operands.front()).integer;
  const ir::Wide b = ir::literal(operation.operands.back()).integer;
  if (ir::is_comparison(operation.kind)) return ir::boolean(ir::compare(operation.kind, a, b));
  const auto result = ir::integer_operation(operation.kind, expr.type(), a, b);
  return result ? ir::integer(expr.type(), static_cast<std::int64_t>(*result)) : expr;
}

}  // namespace

std::vector<Byte> bytes_of(std::span<const Expr> numbers) {
  std::vector<Byte> bytes;
  for (const Expr& whole : numbers) {
    for (int position = 0; position < ir::bytes(whole.type()); ++position)
      bytes.push_back({whole, position});
  }
  return bytes;
}

Expr assembled(std::span<const Byte> bytes, Type type) {
  if (run_of(bytes) == bytes.size() && size_of(bytes[0].whole.type()) == bytes.size())
    return as_type(type, bytes[0].whole);
  const Type sum_type = bytes.size() == 8 ? Type::U64 : Type::U32;
  Expr sum;
  for (std::size_t at = 0, length = 0; at < bytes.size(); at += length) {
    length = run_of(bytes.subspan(at));
    const auto& [whole, position] = bytes[at];
    const std::size_t size = size_of(whole.type());
    Expr part = as_type(unsigned_of_size(size), whole);
    if (length < size) {
      part = shifted(OpKind::Shr, cast_to(size == 8 ? Type::U64 : Type::U32, part),
                     static_cast<std::size_t>(position));
      part = cast_to(unsigned_of_size(length), part);
    }
    if (ir::constant(part) == 0) continue;
    part = shifted(OpKind::Shl, cast_to(sum_type, part), at);
    sum = sum ? folded(ir::op(OpKind::BitOr, {sum, part})) : part;
  }
  return as_type(type, cast_to(unsigned_of_size(bytes.size()), sum ? sum : number(sum_type, 0)));
}

bool are_whole_lanes(std::span<const Byte> bytes, Type type) {
  const std::size_t size = size_of(type);
  if (bytes.size() % size != 0) return false;
  for (std::size_t at = 0; at < bytes.size(); at += size) {
    const std::span<const Byte> lane = bytes.subspan(at, size);
    if (llvm::all_of(lane, [](const Byte& byte) { return is_constant(byte.whole); })) continue;
    if (run_of(lane) != size || size_of(lane[0].whole.type()) != size) return false;
  }
  return true;
}

Vector from_bytes(std::span<const Byte> bytes, Type type) {
  Vector result;
  for (std::size_t at = 0; at < bytes.size(); at += size_of(type))
    result.lanes.push_back(assembled(bytes.subspan(at, size_of(type)), type));
  return result;
}

Vector viewed(const Vector& value, Type type) {
  if (value.type() == type) return value;
  return {from_bytes(bytes_of(value.lanes), type).lanes, value.is_typeless};
}

Vector in_natural_lanes(Vector value) {
  const auto is_from_bits = [](const Expr& lane) { return ir::as_op(lane, OpKind::Bitcast); };
  if (ir::is_float(value.type()) && llvm::all_of(value.lanes, is_from_bits))
    return viewed(value, is_from_bits(value.lanes[0])->operands[0].type());
  if (!is_sized_integer(value.type()) || value.lanes.size() < 8 || value.lanes.size() % 2 != 0 ||
      size_of(value.type()) == 8) {
    return value;
  }
  for (std::size_t lane = 0; lane < value.lanes.size(); lane += 2) {
    if (is_constant(value.lanes[lane]) || ir::constant(value.lanes[lane + 1]) != 0) return value;
  }
  return viewed(value, unsigned_of_size(2 * size_of(value.type())));
}

Type unsigned_of_size(std::size_t bytes) {
  return bytes == 1 ? Type::U8 : bytes == 2 ? Type::U16 : bytes == 4 ? Type::U32 : Type::U64;
}

bool is_constant(const Expr& value) {
  return !ir::contains(value, [](const Expr& part) {
    return part.as<ir::Var>() != nullptr || part.as<ir::Load>() != nullptr;
  });
}

bool is_cheap(const Expr& value) {
  const auto* operation = value.as<ir::Op>();
  if (operation == nullptr) return llvm::none_of(ir::children(value), ir::reads_memory);
  const bool is_on_integers = !ir::contains(value, [](const Expr& part) {
    return ir::is_float(part.type()) || part.as<ir::Load>() != nullptr;
  });
  if (is_on_integers) return !has_more_nodes(value, 24);
  const bool keeps_bits = operation->kind == OpKind::Bitcast ||
                          (operation->kind == OpKind::Cast && !ir::is_float(value.type()) &&
                           !ir::is_float(operation->operands[0].type()));
  return keeps_bits && is_cheap(operation->operands[0]);
}

bool reads_arrays(const Expr& value) {
  return ir::contains(value, [](const Expr& part) {
    const auto* element = part.as<ir::Load>();
    return element != nullptr && element->buffer->role == ir::Role::Array;
  });
}

bool has_more_nodes(const Expr& value, int limit) {
  return ir::contains(value, [&](const Expr&) { return --limit < 0; });
}

Expr folded(const Expr& expr) {
  const auto* operation = expr.as<ir::Op>();
  if (operation == nullptr) return expr;
  const auto& [kind, operands] = *operation;
  if (kind == OpKind::Select) return folded_choice(expr, operands);
  if (kind == OpKind::Bitcast) return as_type(expr.type(), operands[0]);
  if (kind == OpKind::Not || kind == OpKind::And || kind == OpKind::Or) return ir::simplify(expr);
  // This is how a table of predicates, or a test of a mask, gives the comparison back.
  const ir::Op* choice = ir::as_op(operands[0], OpKind::Select);
  if (choice != nullptr && is_choice_of_numbers(operands[0]) && !ir::is_float(expr.type()) &&
      llvm::all_of(llvm::drop_begin(operands), is_number)) {
    const auto on_side = [&](std::size_t side) {
      std::vector<Expr> own = operands;
      own[0] = choice->operands[side];
      return folded(ir::with_operands(expr, std::move(own)));
    };
    return folded(ir::select(choice->operands[0], on_side(1), on_side(2)));
  }
  if (kind == OpKind::Cast || kind == OpKind::Narrow) return folded_conversion(expr, operands[0]);
  if (operands[0].type() == Type::Index) return ir::simplify(expr);
  return llvm::all_of(operands, is_number) ? folded_numbers(expr, *operation) : expr;
}

Expr generalised(const Expr& first, const Expr& other, std::int64_t distance, const Expr& step) {
  if (first.type() != other.type()) return {};
  if (ir::same(first, other)) return first;
  const auto is_small = [](const Expr& value) {
    const std::int64_t known = ir::constant(value).value_or(INT64_MAX);
    return known >= -UINT16_MAX && known <= UINT16_MAX && value.type() != Type::Bool;
  };
  const bool are_numbers = is_small(first) && is_small(other);
  if (are_numbers || first.type() == Type::Index) {
    const Expr start = are_numbers ? Expr(*ir::constant(first)) : first;
    const auto change =
        ir::constant_difference(are_numbers ? Expr(*ir::constant(other)) : other, start);
    if (change && *change % distance != 0) return {};
    if (change) return ir::narrow(first.type(), ir::simplify(start + step * (*change / distance)));
  }
  const auto* operation = first.as<ir::Op>();
  const auto* element = first.as<ir::Load>();
  const bool is_alike = operation != nullptr
                            ? ir::as_op(other, operation->kind) != nullptr
                            : element != nullptr && other.as<ir::Load>() != nullptr &&
                                  other.as<ir::Load>()->buffer == element->buffer;
  if (!is_alike) return {};
  std::vector<Expr> parts;
  for (const auto& [a, b] : llvm::zip(ir::children(first), ir::children(other))) {
    if (!parts.emplace_back(generalised(a, b, distance, step))) return {};
  }
  return element != nullptr ? ir::load(element->buffer, std::move(parts))
                            : ir::with_operands(first, std::move(parts));
}

}  // namespace lw::frontend
