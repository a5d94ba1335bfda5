#pragma once

#include "backends/printer.h"

namespace lw::backends {

/// Prints the directive that makes an update atomic, and returns what follows its target.
std::string begin_atomic(Printer& printer, const ir::Assign& assign);

}  // namespace lw::backends
