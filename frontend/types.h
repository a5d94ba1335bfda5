// C's types, and conversions between them.
#pragma once

#include <optional>
#include <string>

#include "frontend/parse.h"
#include "ir/expr.h"

namespace lw::frontend {

/// Nothing unless it is an arithmetic type that the IR has. An enum gives its underlying type.
std::optional<ir::Type> arithmetic_type(const clang::ASTContext& ast, clang::QualType type);

/// The type of a value that the IR can hold; any other is unsupported.
ir::Type type_of(const Parsed& parsed, const clang::Expr* expr);

/// A symbol for `variable`, whose value or whose elements have the type `element`.
ir::Symbol symbol_for(const Parsed& parsed, const clang::VarDecl* variable, clang::QualType element,
                      ir::Role role);

/// C's conversion, done at once if `value` is a constant. To Bool, it is a comparison with zero.
ir::Expr convert(ir::Type type, const ir::Expr& value);

/// The same bits as another type of the same size. Neither type is Bool.
ir::Expr reinterpreted(ir::Type type, const ir::Expr& value);

/// The whole number `value` in any type.
ir::Expr number(ir::Type type, int value);

/// The type in which C computes with a value of `type`.
ir::Type promoted(ir::Type type);

}  // namespace lw::frontend
