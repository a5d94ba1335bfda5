// Printed expressions, and C's rules for their types and parentheses.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ir/expr.h"

namespace lw::backends {

/// Loosest first.
enum class Binding : std::uint8_t {
  Conditional,
  Or,
  And,
  BitOr,
  BitXor,
  BitAnd,
  Equality,
  Relation,
  Shift,
  Sum,
  Product,
  Prefix,
  Postfix,
};

struct Code {
  std::string text;
  /// The type that C gives the text, `Index` standing for `ptrdiff_t`. It can differ from the
  /// IR's, as long as the value is the same.
  ir::Type type = ir::Type::Index;
  Binding binding = Binding::Postfix;
  bool is_literal = false;

  /// The text, in parentheses if it binds less tightly than `needed`.
  std::string at(Binding needed) const;
};

/// `a op b`, with the parentheses that C needs or that compilers ask for.
Code infix(const Code& a, ir::OpKind kind, const Code& b, ir::Type result);
Code prefix(std::string_view symbol, const Code& operand, ir::Type result);

ir::Type promoted(ir::Type type);
/// The result of the usual arithmetic conversions.
ir::Type common_type(ir::Type a, ir::Type b);
/// Whether every value of type `from` is also one of type `to`. A half float holds only itself, and
/// is held by nothing else, since compilers differ on arithmetic in which one takes part.
bool holds(ir::Type to, ir::Type from);

}  // namespace lw::backends
