// A kernel's `parameters` end with the global variables and the paths that it uses.
#pragma once

#include "ir/kernel.h"

namespace lw::ir {

/// Whether one of the kernel's `parameters` is not in the function's signature.
bool is_global(const Kernel& kernel, const Sym& parameter);

}  // namespace lw::ir
