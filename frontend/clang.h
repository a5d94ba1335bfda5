// The parts of Clang that the whole front end uses. This header is precompiled.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/Preprocessor.h>
#include <fmt/format.h>

namespace lw::frontend {

using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;

}  // namespace lw::frontend
