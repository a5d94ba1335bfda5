#pragma once

#include "frontend/objects.h"

namespace lw::frontend {

/// A member of the struct at `whole`. In an array of structs, each member is an array of its own.
Place member_of(Reading& reading, const Place& whole, const clang::FieldDecl* field,
                const clang::Expr* use);

}  // namespace lw::frontend
