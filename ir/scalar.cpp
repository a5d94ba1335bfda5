#include "ir/scalar.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/math_function.h"
#include "support/diagnostic.h"

namespace lw::ir {
namespace {

__extension__ using UnsignedWide = unsigned __int128;

static_assert(std::endian::native == std::endian::little, "values are kept in a word's low bytes");

Wide wrapped(Wide value, Type type) {
  if (type == Type::Bool) return value != 0 ? 1 : 0;
  if (type == Type::Index) return value;
  const int unused = 128 - 8 * bytes(type);
  const UnsignedWide top = static_cast<UnsignedWide>(value) << unused;
  return is_signed(type) ? static_cast<Wide>(top) >> unused : static_cast<Wide>(top >> unused);
}

std::optional<Wide> in_type(Wide exact, Type type) {
  if (type == Type::Index) {
    return exact == static_cast<std::int64_t>(exact) ? std::optional(exact) : std::nullopt;
  }
  const Wide result = wrapped(exact, type);
  return is_signed(type) && result != exact ? std::nullopt : std::optional(result);
}

template <class Float>
Float float_operation(OpKind kind, Float a, Float b, Float c) {
  switch (kind) {
    case OpKind::Neg: return -a;
    case OpKind::Add: return a + b;
    case OpKind::Sub: return a - b;
    case OpKind::Mul: return a * b;
    case OpKind::Div: return a / b;
    case OpKind::Min: return std::min(a, b);
    case OpKind::Max: return std::max(a, b);
    case OpKind::Abs: return std::abs(a);
    case OpKind::Sqrt: return std::sqrt(a);
    case OpKind::Exp: return std::exp(a);
    case OpKind::Log: return std::log(a);
    case OpKind::Tanh: return std::tanh(a);
    case OpKind::Fma: return std::fma(a, b, c);
    default: fail(Problem::Internal, "not an operation on floating-point numbers");
  }
}

}  // namespace

Scalar literal(const Expr& constant) {
  if (const auto* real = constant.as<Real>()) return {.real = real->value};
  return {.integer = wrapped(constant.as<Int>()->value, constant.type())};
}

std::optional<Wide> integer_operation(OpKind kind, Type type, Wide a, Wide b) {
  switch (kind) {
    case OpKind::Neg: return in_type(-a, type);
    case OpKind::Add: return in_type(a + b, type);
    case OpKind::Sub: return in_type(a - b, type);
    case OpKind::Mul:
      return in_type(static_cast<Wide>(static_cast<UnsignedWide>(a) * static_cast<UnsignedWide>(b)),
                     type);
    case OpKind::Div: return b == 0 ? std::nullopt : in_type(a / b, type);
    case OpKind::Rem: return b == 0 || !in_type(a / b, type) ? std::nullopt : std::optional(a % b);
    case OpKind::Min: return std::min(a, b);
    case OpKind::Max: return std::max(a, b);
    case OpKind::Abs: return in_type(a < 0 ? -a : a, type);
    case OpKind::BitNot: return wrapped(~a, type);
    case OpKind::BitAnd: return a & b;
    case OpKind::BitOr: return a | b;
    case OpKind::BitXor: return a ^ b;
    case OpKind::Not: return a == 0 ? 1 : 0;
    case OpKind::Shl:
    case OpKind::Shr:
      if (b < 0 || b >= 8 * Wide{bytes(type)}) return std::nullopt;
      return kind == OpKind::Shr ? a >> b : wrapped(a << b, type);
    default: fail(Problem::Internal, "not an operation on integers");
  }
}

double real_operation(OpKind kind, Type type, double a, double b, double c) {
  if (const MathFunction* function = math_function(kind)) {
    return type == Type::F64 ? function->of_doubles(a, b)
                             : function->of_floats(static_cast<float>(a), static_cast<float>(b));
  }
  if (type == Type::F64) return float_operation(kind, a, b, c);
  return float_operation(kind, static_cast<float>(a), static_cast<float>(b), static_cast<float>(c));
}

std::optional<Scalar> convert(const Scalar& value, Type from, Type to) {
  const auto as = [&]<class Float>(Float) {
    return Scalar{.real = is_float(from) ? static_cast<Float>(value.real)
                                         : static_cast<Float>(value.integer)};
  };
  if (is_float(to)) return to == Type::F32 ? as(0.0F) : as(0.0);
  if (!is_float(from)) return Scalar{wrapped(value.integer, to)};
  if (to == Type::Bool) return Scalar{value.real != 0 ? 1 : 0};
  if (!(std::abs(value.real) < 0x1p64)) return std::nullopt;
  const auto whole = static_cast<Wide>(value.real);
  return wrapped(whole, to) == whole ? std::optional(Scalar{whole}) : std::nullopt;
}

std::int64_t to_bits(const Scalar& value, Type type) {
  if (type == Type::F32) return std::bit_cast<std::uint32_t>(static_cast<float>(value.real));
  if (type == Type::F64) return std::bit_cast<std::int64_t>(value.real);
  return static_cast<std::int64_t>(value.integer);
}

Scalar from_bits(std::int64_t bits, Type type) {
  if (type == Type::F32) return {.real = std::bit_cast<float>(static_cast<std::uint32_t>(bits))};
  if (type == Type::F64) return {.real = std::bit_cast<double>(bits)};
  return {.integer = wrapped(bits, type == Type::Bool ? Type::U8 : type)};
}

std::string to_string(const Scalar& value, Type type) {
  if (type == Type::F32) return fmt::format("{}", static_cast<float>(value.real));
  if (type == Type::F64) return fmt::format("{}", value.real);
  return fmt::format("{}", value.integer);
}

}  // namespace lw::ir
