#pragma once

#include "backends/printer.h"

namespace lw::backends::cuda {

/// A call that makes the assignment at one stroke; nothing if it is no update, and so needs none.
std::optional<std::string> print_atomic(Printer& printer, const ir::Stmt& assignment);

}  // namespace lw::backends::cuda
