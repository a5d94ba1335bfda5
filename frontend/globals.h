// Variables and functions that are declared outside the kernel.
#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

/// The binding of a variable, which a global gets at its first use. Null if it has none.
const Binding* binding_of(Reading& reading, const clang::VarDecl* variable);

/// The global scalars that nothing in `kernel`, as `reading` read it, can change.
std::set<const clang::VarDecl*> unchanging_globals(const Reading& reading,
                                                   const ir::Kernel& kernel);

/// A name that means the declaration everywhere in the kernel.
std::string outer_name(const Reading& reading, const clang::NamedDecl* declaration);

}  // namespace lw::frontend
