// Flags and pragmas under which C's arithmetic is not the IR's. Each is unsupported.
#pragma once

#include "frontend/parse.h"

namespace lw::frontend {

void check_arithmetic_flags(const Parsed& parsed, const std::vector<std::string>& flags);
void check_arithmetic_pragmas(const Parsed& parsed, const clang::FunctionDecl& function);

}  // namespace lw::frontend
