// Assignments, `++`, `--` and commas, as statements and inside expressions.
#pragma once

#include <llvm/Support/SaveAndRestore.h>

#include "frontend/reading.h"

namespace lw::frontend {

/// While it lives, `expr` may be read with side effects in it. Those that cannot be folded go to
/// `prefix`, and are refused if that is null. Refuses effects whose order could matter.
class FullExpression {
 public:
  /// `suffix`, if not null, takes what may wait until the value has been used.
  FullExpression(Reading& reading, const clang::Stmt* expr, ir::Block* prefix,
                 ir::Block* suffix = nullptr);

 private:
  llvm::SaveAndRestore<ir::Block*> prefix_;
  llvm::SaveAndRestore<ir::Block*> suffix_;
  llvm::SaveAndRestore<bool> may_store_;
};

/// An assignment, `++` or `--` whose value is not used.
void read_store(Reading& reading, const clang::Expr* store, const SourceRange& where,
                ir::Block& block);

/// Whether the node itself is an assignment, `++`, `--` or a comma.
bool is_effect(const clang::Expr* expr);
/// The value of such a node.
ir::Expr read_effect_value(Reading& reading, const clang::Expr* effect);
Pointer read_effect_pointer(Reading& reading, const clang::Expr* effect);

}  // namespace lw::frontend
