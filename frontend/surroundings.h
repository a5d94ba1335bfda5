// What the back end must know of the text around a kernel.
#pragma once

#include "frontend/reading.h"
#include "ir/kernel_source.h"

namespace lw::frontend {

/// All but the statements.
ir::KernelSource read_surroundings(const Parsed& parsed, std::span<const Token> tokens,
                                   const clang::FunctionDecl& function);

/// A top-level statement's text and names, without its ids.
ir::SourceStatement source_statement(const Reading& reading, const clang::Stmt* statement);

}  // namespace lw::frontend
