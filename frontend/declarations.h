// Parameters and local variables.
#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

void read_parameter(Reading& reading, const clang::ParmVarDecl* parameter);

/// One that only leads to numbers, by paths that become parameters at their first use. It may be a
/// variable from outside a region.
void read_object_parameter(Reading& reading, const clang::VarDecl* parameter);

/// A scalar or an array of constant size.
ir::Symbol read_object(Reading& reading, const clang::VarDecl* variable, ir::Role role);

/// Binds a helper's parameter to a value (given as `Folded`), an object or a pointer. What could
/// change while the helper runs is saved by statements in `block`.
void bind_argument(Reading& reading, const clang::ParmVarDecl* parameter, const Binding& argument,
                   const SourceRange& where, ir::Block& block);

/// Adds nothing to `block` for a variable that is folded into its uses.
void read_declarations(Reading& reading, const clang::DeclStmt* statement, const SourceRange& where,
                       ir::Block& block);

/// The parameters and globals, with those arrays marked read-only that `body` does not write.
std::vector<ir::Sym> finish_parameters(Reading& reading, const ir::Block& body);

}  // namespace lw::frontend
