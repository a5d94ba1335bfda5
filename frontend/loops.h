// The heads of counted loops.
#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

struct LoopHead {
  const clang::VarDecl* variable = nullptr;
  ir::Sym counter;  ///< Runs over [lower, upper) in steps of one.
  ir::Expr lower;
  ir::Expr upper;
  ir::Expr value;  ///< Of `variable`, in the body.
};

/// Obliges the next statement to whatever the source needs in order to count as the result does.
LoopHead read_loop_head(Reading& reading, const clang::ForStmt* loop);

}  // namespace lw::frontend
