// The operators and builtins that GCC and Clang give to all vector types. Integers wrap.
#pragma once

#include "frontend/reading.h"
#include "frontend/vectors/value.h"

namespace lw::frontend {

/// A unary or binary operator, a shuffle or a conversion; nothing for any other expression.
std::optional<Vector> read_operation(Reading& reading, const clang::Expr* expr);
/// What a binary operator or a compound assignment makes of its operands' values.
Vector apply_operator(Reading& reading, const clang::BinaryOperator* binary, const Vector& left,
                      const Vector& right);
/// An operand, which may be a scalar that stands for a vector of the type `type`.
Vector read_vector_operand(Reading& reading, const clang::Expr* side, clang::QualType type);
/// A vector of the type `type` with the scalar in each lane.
Vector read_splat(Reading& reading, const clang::Expr* scalar, clang::QualType type);
/// A `?:` whose condition is a vector.
Vector read_lane_choice(Reading& reading, const clang::ConditionalOperator* choice);

}  // namespace lw::frontend
