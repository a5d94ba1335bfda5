// Range-based `for`, as a loop over an index.
#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

/// `for (start; test; step)`, made up to count through the elements of a range.
class RangeLoop {
 public:
  /// Reads the range, with statements in `block` if it needs any.
  RangeLoop(Reading& reading, const clang::CXXForRangeStmt& loop, ir::Block& block);

  /// Declares the loop's own variable. Comes first in each iteration.
  void read_element(ir::Block& block) const;

  const clang::Stmt* start = nullptr;
  const clang::Expr* test = nullptr;
  const clang::Expr* step = nullptr;

 private:
  Reading& reading_;
  const clang::CXXForRangeStmt& loop_;
  const clang::VarDecl* index_ = nullptr;
  Pointer first_;
};

}  // namespace lw::frontend
