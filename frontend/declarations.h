// Parameters and local variables.
#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

/// A scalar, or a pointer to scalars or to arrays of them.
void read_parameter(Reading& reading, const clang::ParmVarDecl* parameter);

/// Adds nothing to `block` for a variable that is folded into its uses.
void read_declarations(Reading& reading, const clang::DeclStmt* statement, const SourceRange& where,
                       ir::Block& block);

/// The parameters, with those arrays marked read-only that `body` does not write.
std::vector<ir::Sym> finish_parameters(Reading& reading, const ir::Block& body);

}  // namespace lw::frontend
