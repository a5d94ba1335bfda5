// A kernel's `parameters` end with the global variables that it uses.
#pragma once

#include "ir/kernel.h"

namespace lw::ir {

/// Whether one of the kernel's `parameters` is declared outside the function.
bool is_global(const Kernel& kernel, const Sym& parameter);

}  // namespace lw::ir
