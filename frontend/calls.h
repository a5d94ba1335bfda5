#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

/// A standard function that the IR has an operation for, or a call that gives a constant.
ir::Expr read_call(Reading& reading, const clang::CallExpr* call);

}  // namespace lw::frontend
