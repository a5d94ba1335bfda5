// Pointers, and the objects that expressions name.
#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

Place read_place(Reading& reading, const clang::Expr* object);
Pointer read_pointer(Reading& reading, const clang::Expr* pointer);
/// A scalar object, as the `Load` of it.
ir::Expr read_element(Reading& reading, const clang::Expr* object);

Pointer moved(Pointer pointer, const ir::Expr& distance);

/// Whether it subscripts a hardware library's register.
bool is_lane(const clang::Expr* expr);

}  // namespace lw::frontend
