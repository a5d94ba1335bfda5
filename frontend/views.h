// Pointers that are cast to another type.
#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

/// A size or an offset in unbounded arithmetic. Obliges the next statement to what makes that
/// exact.
ir::Expr without_wrapping(Reading& reading, const ir::Expr& index, const std::string& otherwise);

/// The same address, as a pointer to `target`. Obliges the next statement to an offset that is a
/// whole number of such elements.
Pointer viewed_as(Reading& reading, const Pointer& pointer, clang::QualType target,
                  const clang::Expr* use);

}  // namespace lw::frontend
