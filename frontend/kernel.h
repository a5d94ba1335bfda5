#pragma once

#include "frontend/tokens.h"
#include "ir/kernel.h"

namespace lw::frontend {

/// Reads a function that the main file defines. The result has no name yet.
ir::Kernel read_kernel(const Parsed& parsed, std::span<const Token> tokens,
                       const clang::FunctionDecl& function);

}  // namespace lw::frontend
