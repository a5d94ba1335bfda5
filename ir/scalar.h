// Values of C's arithmetic types, and C's operations on them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ir/expr.h"

namespace lw::ir {

/// Its type says which field counts.
struct Scalar {
  Wide integer = 0;
  double real = 0;
};

/// The value of an `Int` or a `Real`.
Scalar literal(const Expr& constant);
/// Nothing where C leaves the result undefined. A unary operation ignores `b`.
std::optional<Wide> integer_operation(OpKind kind, Type type, Wide a, Wide b);
double real_operation(OpKind kind, Type type, double a, double b, double c);
std::optional<Scalar> convert(const Scalar& value, Type from, Type to);

/// What a floating-point type can hold.
struct FloatFormat {
  int digits;        ///< Of the significand, with the hidden bit.
  int max_exponent;  ///< Of the largest finite number; the least normal one has 1 minus this.

  double largest() const;
  double least_normal() const;
  double least() const;
};

FloatFormat format_of(Type type);
/// The nearest value of a floating-point type; ties go to the even one.
double rounded(double value, Type type);

template <class Number>
bool compare(OpKind kind, Number a, Number b) {
  switch (kind) {
    case OpKind::Lt: return a < b;
    case OpKind::Le: return a <= b;
    case OpKind::Gt: return a > b;
    case OpKind::Ge: return a >= b;
    case OpKind::Eq: return a == b;
    default: return a != b;
  }
}

/// As it lies in memory, in the low bytes. A NaN keeps its payload.
std::int64_t to_bits(const Scalar& value, Type type);
Scalar from_bits(std::int64_t bits, Type type);
/// With enough digits to tell it from its neighbours.
std::string to_string(const Scalar& value, Type type);

}  // namespace lw::ir
