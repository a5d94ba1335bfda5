// Methods, and functions that return a reference, a pointer or a struct, expanded as they are read.
#pragma once

#include <functional>

#include "frontend/reading.h"

namespace lw::frontend {

/// The definition of the user's own function, method or constructor that `expr` calls, or null.
const clang::FunctionDecl* called_definition(const Reading& reading, const clang::Expr* expr);

/// The object on which a method is called; nothing for any other call.
std::optional<Place> read_receiver(Reading& reading, const clang::CallExpr* call);
/// The arguments that match the callee's parameters.
llvm::ArrayRef<const clang::Expr*> explicit_arguments(const clang::CallExpr* call);
/// A value is given as `Folded`.
Binding read_binding(Reading& reading, const clang::ParmVarDecl* parameter,
                     const clang::Expr* argument);

/// Binds the parameters of the function that `call` names, reads all its statements but a last
/// `return`, and lets `read_rest` read what that returns, which is null for a constructor.
/// The statements go to `reading.prefix`. Inside a larger expression, they may store only to
/// their own locals.
void expand_accessor(Reading& reading, const clang::Expr* call,
                     const std::function<void(const clang::Expr* returned)>& read_rest);

}  // namespace lw::frontend
