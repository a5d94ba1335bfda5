// Expressions and statements on vectors. They become plain loops over arrays of lanes.
#pragma once

#include "frontend/reading.h"
#include "frontend/vectors/value.h"

namespace lw::frontend {

/// Its type is one of those that `is_vector_data`. Like a scalar's, the value reads memory as it is
/// after the statements in `reading.prefix`.
Vector read_vector(Reading& reading, const clang::Expr* expr);
/// The pointer, before it was cast to `void*` or to a pointer to anything else.
const clang::Expr* without_pointer_casts(const clang::Expr* pointer);

// What the rest of the front end asks. Each gives nothing if no vector or intrinsic is involved.

/// A lane, or the result of an intrinsic.
ir::Expr read_from_vector(Reading& reading, const clang::Expr* expr);
/// An expression whose value is not used.
bool read_vector_effect(Reading& reading, const clang::Expr* expr);
std::optional<Binding> read_vector_declaration(Reading& reading, Variable variable,
                                               ir::Block& block);
std::optional<Binding> read_vector_argument(Reading& reading, Variable parameter,
                                            const clang::Expr* argument);

}  // namespace lw::frontend
