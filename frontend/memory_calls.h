#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

/// A lesson: bytes of an array are copied to or from another type, so it may well hold that one.
inline constexpr const char* kPunsMemory = "puns memory";

/// Reads a `memcpy`, `memmove` or `memset` whose result is not used, and says whether it is one.
bool read_memory_call(Reading& reading, const clang::CallExpr* call);

}  // namespace lw::frontend
