#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

/// Reads a `memcpy`, `memmove` or `memset` whose result is not used, and says whether it is one.
bool read_memory_call(Reading& reading, const clang::CallExpr* call);

}  // namespace lw::frontend
