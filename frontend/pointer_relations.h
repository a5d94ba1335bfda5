#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

/// The difference of two pointers, or their comparison by `kind`. They lie in one array, or come
/// from two parameters, as `first` and `last` do.
ir::Expr relate_pointers(Reading& reading, const clang::BinaryOperator* binary, ir::OpKind kind);

}  // namespace lw::frontend
