// The marker calls of <loopwright.h>.
#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

/// The marker call that the statement makes, or null if it is no annotation.
const clang::CallExpr* annotation_call(const clang::Stmt* statement);

/// Gives the parameters their shapes and `kernel` its facts, from the function's top level. This
/// must come before any access is read.
void read_annotations(Reading& reading, ir::Kernel& kernel);

}  // namespace lw::frontend
