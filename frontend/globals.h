// Variables and functions that are declared outside the kernel.
#pragma once

#include "frontend/objects.h"

namespace lw::frontend {

/// The binding of a variable. A global gets one at its first use. Null if it has none.
const Binding* binding_of(Reading& reading, const clang::VarDecl* variable);
/// What a global, a parameter or a variable from outside a region is bound to.
Binding bind_outside(Reading& reading, const clang::VarDecl* variable);
Place this_object(Reading& reading, const clang::CXXThisExpr* use);

/// A parameter that stands for `spelling`, whose value only a change to `cell` could change.
ir::Expr derived_value(Reading& reading, const Object& cell, ir::Type type,
                       const Spelling& spelling, const clang::Expr* use);

/// Whether only a part of the function is being read.
bool is_region(const Reading& reading);
/// Null if its size may no longer be what it was when the array was declared.
ir::Expr read_extent(Reading& reading, const clang::VariableArrayType* array);

/// Whether something in the function, other than `meant`, could give `name` another meaning.
bool may_hide(const clang::FunctionDecl& function, llvm::StringRef name,
              const clang::Decl* meant = nullptr);
/// A name that means the declaration everywhere in the kernel.
std::string outer_name(const Reading& reading, const clang::NamedDecl* declaration);

}  // namespace lw::frontend
