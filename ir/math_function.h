// The C library's pure functions from `OpKind::Floor` to `OpKind::Copysign`.
#pragma once

#include <span>
#include <string_view>

#include "ir/expr.h"

namespace lw::ir {

struct MathFunction {
  OpKind kind;
  std::string_view name;  ///< Of the version for doubles.
  int arity;
  /// Whether IEEE 754 fixes its result. The others are as good as the library that is linked.
  bool is_exact;
  /// A function of one argument ignores the second.
  float (*of_floats)(float, float);
  double (*of_doubles)(double, double);
};

std::span<const MathFunction> math_functions();
/// Null for any other kind.
const MathFunction* math_function(OpKind kind);

/// Whether the result's last bits are the C library's choice; true for `Exp`, `Log` and `Tanh` too.
bool is_inexact(OpKind kind);

}  // namespace lw::ir
