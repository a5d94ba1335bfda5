// Pointers, and the objects that expressions name.
#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

Place read_place(Reading& reading, const clang::Expr* object);
Pointer read_pointer(Reading& reading, const clang::Expr* pointer);
/// What a pointer points to.
Place read_target(Reading& reading, const clang::Expr* pointer);
Pointer moved(Pointer pointer, const ir::Expr& distance);

/// A scalar object, as the `Load` of it.
ir::Expr read_element(Reading& reading, const clang::Expr* object);
ir::Expr load_of(Reading& reading, Place place, const clang::Expr* use);
/// The value of a scalar object: a parameter if it does not change, and else a `Load`.
ir::Expr read_stored(Reading& reading, const clang::Expr* object);
ir::Expr stored_at(Reading& reading, const Place& place, const clang::Expr* use);

/// The value of a member, of a call of a method or an accessor, or of a test for a null pointer.
/// Null for any other expression.
ir::Expr read_path_value(Reading& reading, const clang::Expr* expr);

/// Whether it subscripts a hardware library's register.
bool is_lane(const clang::Expr* expr);

}  // namespace lw::frontend
