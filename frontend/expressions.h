// Expressions. Their side effects go before the statement that holds them.
#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

/// In the expression's own type. An object is read.
ir::Expr read_value(Reading& reading, const clang::Expr* expr);
/// The same, for an operand of arithmetic. A half float comes out as a float.
ir::Expr read_operand(Reading& reading, const clang::Expr* expr);
/// As `read_value`, for all that a statement evaluates. If it is a call, the helper may store.
ir::Expr read_whole_value(Reading& reading, const clang::Expr* expr);
/// An integer, as an index.
ir::Expr read_index(Reading& reading, const clang::Expr* expr);
/// Any arithmetic value, as a Bool.
ir::Expr read_condition(Reading& reading, const clang::Expr* expr);

/// The arithmetic of a binary operator or a compound assignment; nothing for other operators.
std::optional<ir::OpKind> arithmetic_kind(clang::BinaryOperatorKind opcode);

}  // namespace lw::frontend
