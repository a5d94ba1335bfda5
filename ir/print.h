// The IR as C-like text, for messages, patterns and `show`. The back ends print real code.
#pragma once

#include <string>
#include <string_view>

#include "ir/stmt.h"

namespace lw::ir {

/// "+", "min" and so on.
std::string_view spelling(OpKind kind);
/// C's precedence, higher binding tighter; functions and conversions bind tightest.
int precedence(OpKind kind);

std::string to_string(const Expr& expr);
/// One line: a whole simple statement, or the head of a loop or an if.
std::string headline(const Stmt& stmt);
/// Indented lines, each with its newline.
std::string to_string(const Block& block, int depth = 0);

}  // namespace lw::ir
