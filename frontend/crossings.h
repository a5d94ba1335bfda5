// The jumps that cross the edge of some statements.
#pragma once

#include <map>
#include <vector>

#include "frontend/passages.h"

namespace lw::frontend {

class Crossings {
 public:
  explicit Crossings(const FunctionText& text);

  /// A refusal for each jump out of the statements, and each label that is entered from outside.
  std::vector<Diagnostic> of(llvm::ArrayRef<const clang::Stmt*> statements) const;

 private:
  const FunctionText& text_;
  /// How often each label is named.
  std::map<const clang::LabelDecl*, int> references_;
};

}  // namespace lw::frontend
