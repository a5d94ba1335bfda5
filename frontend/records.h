// Structs as values: each number in a local one is a local of its own.
#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

/// Whether it is a struct, or an array of them.
bool holds_records(const clang::ASTContext& ast, clang::QualType type);

/// Declares a struct with the value of `initialiser`. Either may be null; `variable` for a
/// temporary.
Place declare_record(Reading& reading, const clang::VarDecl* variable,
                     const clang::Expr* initialiser, const SourceRange& where, ir::Block& block);
/// Declares `variable` as a copy of `source`. That is `source` itself while it cannot change.
Place copy_record(Reading& reading, const clang::VarDecl* variable, const Place& source,
                  const SourceRange& where, ir::Block& block);
/// The object that `value` only copies, or null.
const clang::Expr* copied_object(const clang::Expr* value);

/// Reads `expr` if it assigns a whole struct.
bool read_record_store(Reading& reading, const clang::Expr* expr, const SourceRange& where,
                       ir::Block& block);

}  // namespace lw::frontend
