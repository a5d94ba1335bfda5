// Statements under OpenMP directives. Their meaning stays sequential, so a directive is read only
// where the program means the same with OpenMP as without it, the order of reductions aside.
#pragma once

#include <functional>

#include "frontend/reading.h"
#include "ir/pragma.h"

namespace lw::frontend {

/// Reads a statement as if no directive stood before it.
using PlainReader = std::function<void(const clang::Stmt*, ir::Block&)>;

/// Adds what the statement and its directives, if it has any, become to `block`.
void read_with_directives(Reading& reading, const clang::Stmt* statement, ir::Block& block,
                          const PlainReader& read_plain);

/// All that the directives of a kernel's body give. Refuses an atomic update outside parallel
/// loops.
std::vector<ir::Permission> permissions_in(const Parsed& parsed, const ir::Block& body);

}  // namespace lw::frontend
