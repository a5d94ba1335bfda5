// Values of C's arithmetic types, and C's operations on them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ir/expr.h"

namespace lw::runner {

/// Its type says which field counts.
struct Scalar {
  ir::Wide integer = 0;
  double real = 0;
};

/// The value of an `Int` or a `Real`.
Scalar literal(const ir::Expr& constant);
/// Nothing where C leaves the result undefined. A unary operation ignores `b`.
std::optional<ir::Wide> integer_operation(ir::OpKind kind, ir::Type type, ir::Wide a, ir::Wide b);
double real_operation(ir::OpKind kind, ir::Type type, double a, double b, double c);
std::optional<Scalar> convert(const Scalar& value, ir::Type from, ir::Type to);

template <class Number>
bool compare(ir::OpKind kind, Number a, Number b) {
  switch (kind) {
    case ir::OpKind::Lt: return a < b;
    case ir::OpKind::Le: return a <= b;
    case ir::OpKind::Gt: return a > b;
    case ir::OpKind::Ge: return a >= b;
    case ir::OpKind::Eq: return a == b;
    default: return a != b;
  }
}

/// As it lies in memory, in the low bytes.
std::int64_t to_bits(const Scalar& value, ir::Type type);
Scalar from_bits(std::int64_t bits, ir::Type type);
/// With enough digits to tell it from its neighbours.
std::string to_string(const Scalar& value, ir::Type type);

}  // namespace lw::runner
