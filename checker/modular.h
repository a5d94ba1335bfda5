// C's integers, seen modulo the size of their types.
#pragma once

#include "ir/expr.h"

namespace lw::checker {

/// A signed or unsigned type: neither `Bool` nor `Index`.
constexpr bool is_c_integer(ir::Type type) { return ir::is_signed(type) || ir::is_unsigned(type); }

/// Whether the low bits of the result depend only on the low bits of what is operated on.
bool is_modular(ir::OpKind kind);

/// An index that equals the C integer `value` modulo the size of its type. Null unless `value` is a
/// constant, a parameter or converted index arithmetic that reads no memory.
ir::Expr congruent_index(const ir::Expr& value);

/// Looks through the integer conversions that keep every value.
ir::Expr unwidened(ir::Expr value);

}  // namespace lw::checker
