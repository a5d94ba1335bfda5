// Calls of intrinsics, which are replaced by what their descriptions do.
#pragma once

#include "frontend/reading.h"
#include "frontend/vectors/catalog.h"
#include "frontend/vectors/value.h"

namespace lw::frontend {

/// Gives a scalar or a mask as one lane, and no lanes for `void`. Stores go to `reading.prefix`.
Vector read_intrinsic(Reading& reading, const clang::Expr* call, const IntrinsicCall& intrinsic);

}  // namespace lw::frontend
