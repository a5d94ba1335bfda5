// `for`, `while` and `do`, as counted loops.
#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

/// Adds the loop to `block`, between the statements that set its variables up and store them.
/// `where` includes the label, if there is one.
void read_loop(Reading& reading, const clang::Stmt* loop, const std::string& label,
               const SourceRange& where, ir::Block& block);

}  // namespace lw::frontend
