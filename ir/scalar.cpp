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
    case OpKind::Add: return a + b;
    case OpKind::Sub: return a - b;
    case OpKind::Mul: return a * b;
    case OpKind::Div: return a / b;
    case OpKind::Min: return std::min(a, b);
    case OpKind::Max: return std::max(a, b);
    case OpKind::Sqrt: return std::sqrt(a);
    case OpKind::Exp: return std::exp(a);
    case OpKind::Log: return std::log(a);
    case OpKind::Tanh: return std::tanh(a);
    case OpKind::Fma: return std::fma(a, b, c);
    default: fail(Problem::Internal, "not an operation on floating-point numbers");
  }
}

constexpr int kDoubleFractionBits = 52;

/// Rounds once, where a conversion by way of `double` would round twice.
double rounded_whole(Wide value, Type type) {
  const auto exact = static_cast<long double>(value);
  if (type == Type::F64 || value == 0) return static_cast<double>(exact);
  const int shift = std::ilogb(exact) + 1 - format_of(type).digits;
  return rounded(static_cast<double>(std::ldexp(std::nearbyint(std::ldexp(exact, -shift)), shift)),
                 type);
}

/// For a type narrower than `double`.
std::uint64_t encoded(double value, Type type) {
  const FloatFormat format = format_of(type);
  const int fraction_bits = format.digits - 1;
  const std::uint64_t sign = std::uint64_t{std::signbit(value)} << (8 * bytes(type) - 1);
  const std::uint64_t infinity = static_cast<std::uint64_t>(2 * format.max_exponent + 1)
                                 << fraction_bits;
  if (std::isnan(value)) {
    const std::uint64_t payload =
        std::bit_cast<std::uint64_t>(value) << (64 - kDoubleFractionBits) >> (64 - fraction_bits);
    return sign | infinity | (payload != 0 ? payload : std::uint64_t{1} << (fraction_bits - 1));
  }
  const double size = std::abs(rounded(value, type));
  if (std::isinf(size)) return sign | infinity;
  const int exponent = std::ilogb(std::max(size, format.least_normal()));
  // The hidden bit carries into the exponent's field.
  return sign + (static_cast<std::uint64_t>(exponent + format.max_exponent - 1) << fraction_bits) +
         static_cast<std::uint64_t>(std::ldexp(size, fraction_bits - exponent));
}

double decoded(std::uint64_t bits, Type type) {
  const FloatFormat format = format_of(type);
  const int fraction_bits = format.digits - 1;
  const std::uint64_t hidden = std::uint64_t{1} << fraction_bits;
  const std::uint64_t fraction = bits % hidden;
  const int all_ones = 2 * format.max_exponent + 1;
  const int field = static_cast<int>(bits >> fraction_bits) & all_ones;
  const double size =
      field == all_ones ? std::bit_cast<double>(std::uint64_t{0x7FF} << kDoubleFractionBits |
                                                fraction << (kDoubleFractionBits - fraction_bits))
                        : std::ldexp(static_cast<double>(field == 0 ? fraction : hidden + fraction),
                                     std::max(field, 1) - format.max_exponent - fraction_bits);
  return (bits >> (8 * bytes(type) - 1) & 1) != 0 ? -size : size;
}

}  // namespace

double FloatFormat::largest() const {
  return std::ldexp(2 - std::ldexp(1, 1 - digits), max_exponent);
}
double FloatFormat::least_normal() const { return std::ldexp(1, 1 - max_exponent); }
double FloatFormat::least() const { return std::ldexp(1, 2 - max_exponent - digits); }

FloatFormat format_of(Type type) {
  switch (type) {
    case Type::F16: return {11, 15};
    case Type::BF16: return {8, 127};
    case Type::F32: return {24, 127};
    default: return {53, 1023};
  }
}

double rounded(double value, Type type) {
  if (type == Type::F32) return static_cast<float>(value);
  if (type == Type::F64 || !std::isfinite(value)) return value;
  const FloatFormat format = format_of(type);
  const int shift =
      std::ilogb(std::max(std::abs(value), format.least_normal())) + 1 - format.digits;
  const double nearest = std::ldexp(std::nearbyint(std::ldexp(value, -shift)), shift);
  return std::abs(nearest) > format.largest() ? std::copysign(HUGE_VAL, value) : nearest;
}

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
  // These touch only the sign, where a trip through `float` could change a NaN.
  if (kind == OpKind::Neg) return -a;
  if (kind == OpKind::Abs) return std::abs(a);
  if (kind == OpKind::Copysign) return std::copysign(a, b);
  if (const MathFunction* function = math_function(kind)) {
    return type == Type::F64 ? function->of_doubles(a, b)
                             : function->of_floats(static_cast<float>(a), static_cast<float>(b));
  }
  if (type == Type::F64) return float_operation(kind, a, b, c);
  return float_operation(kind, static_cast<float>(a), static_cast<float>(b), static_cast<float>(c));
}

std::optional<Scalar> convert(const Scalar& value, Type from, Type to) {
  if (is_float(to)) {
    return Scalar{.real =
                      is_float(from) ? rounded(value.real, to) : rounded_whole(value.integer, to)};
  }
  if (!is_float(from)) return Scalar{wrapped(value.integer, to)};
  if (to == Type::Bool) return Scalar{value.real != 0 ? 1 : 0};
  if (!(std::abs(value.real) < 0x1p64)) return std::nullopt;
  const auto whole = static_cast<Wide>(value.real);
  return wrapped(whole, to) == whole ? std::optional(Scalar{whole}) : std::nullopt;
}

std::int64_t to_bits(const Scalar& value, Type type) {
  if (type == Type::F64) return std::bit_cast<std::int64_t>(value.real);
  if (type == Type::F32 && !std::isnan(value.real))
    return std::bit_cast<std::uint32_t>(static_cast<float>(value.real));
  if (is_float(type)) return static_cast<std::int64_t>(encoded(value.real, type));
  return static_cast<std::int64_t>(value.integer);
}

Scalar from_bits(std::int64_t bits, Type type) {
  if (type == Type::F64) return {.real = std::bit_cast<double>(bits)};
  const auto single = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (type == Type::F32 && !std::isnan(single)) return {.real = single};
  if (is_float(type)) return {.real = decoded(static_cast<std::uint64_t>(bits), type)};
  return {.integer = wrapped(bits, type == Type::Bool ? Type::U8 : type)};
}

std::string to_string(const Scalar& value, Type type) {
  if (type == Type::F64) return fmt::format("{}", value.real);
  if (is_float(type)) return fmt::format("{}", static_cast<float>(value.real));
  return fmt::format("{}", value.integer);
}

}  // namespace lw::ir
