// Which variables a piece of source may change.
#pragma once

#include "frontend/flow.h"

namespace lw::frontend {

/// Any of them may be null.
using Statements = llvm::ArrayRef<const clang::Stmt*>;

/// Those that the statements assign or step by name and do not declare, each once.
std::vector<Variable> changed_variables(Statements statements);

/// The local scalars and pointers that code may reach without naming them: through an address, a
/// reference, or a lambda that changes them.
std::set<Variable> escaping_variables(const clang::Stmt* body);

/// Whether every change that the statements make to `variable` only adds to it or subtracts from
/// it, and by nothing that has a subscript or a call.
bool is_only_stepped(Variable variable, Statements statements);

}  // namespace lw::frontend
