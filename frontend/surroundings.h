// What the back end must know of the text around a kernel.
#pragma once

#include "frontend/passages.h"
#include "frontend/reading.h"
#include "ir/kernel_source.h"

namespace lw::frontend {

/// What all regions of a function share. This takes time in proportion to the file.
ir::KernelSource read_surroundings(const FunctionText& text, std::span<const Token> file_tokens);
void add_surroundings(const ir::KernelSource& surroundings, ir::KernelSource& source);

/// A top-level statement's names, without its ids.
ir::SourceStatement source_statement(const Reading& reading, const clang::Stmt* statement,
                                     const SourceRange& where);

/// Not for a lambda, which is constexpr whenever it can be.
bool is_declared_constexpr(const clang::FunctionDecl& function);

/// The names that a statement brings into its scope.
std::vector<const clang::NamedDecl*> declared_by(const clang::Stmt* statement);

}  // namespace lw::frontend
