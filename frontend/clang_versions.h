// All that is spelled differently in LLVM 19 and LLVM 22.
#pragma once

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Config/llvm-config.h>

#include <memory>

#include "frontend/clang.h"

#if LLVM_VERSION_MAJOR >= 22
#include <clang/Options/Options.h>
#else
#include <clang/Driver/Options.h>
#endif

namespace clang {
class CompilerInstance;
}  // namespace clang

namespace lw::frontend {

#if LLVM_VERSION_MAJOR >= 22
namespace driver_options = clang::options;
using clang::getDriverOptTable;
#else
namespace driver_options = clang::driver::options;
using clang::driver::getDriverOptTable;
#endif

template <class Action>
[[nodiscard]] auto at_scope_exit(Action action) {
#if LLVM_VERSION_MAJOR >= 22
  return llvm::scope_exit(std::move(action));
#else
  return llvm::make_scope_exit(std::move(action));
#endif
}

inline clang::QualType type_of(const clang::TypeDecl& declaration) {
  return declaration.getASTContext().getTypeDeclType(&declaration);
}

/// The typedef or using-declaration by whose name the type is written, with any qualifier; or null.
const clang::NamedDecl* alias_as_written(const clang::Type* type);

/// A compiler for this command line, with its diagnostics going to `consumer`, which must outlive
/// it. Null if the driver makes no compilation of the arguments.
std::unique_ptr<clang::CompilerInstance> compiler_for(llvm::ArrayRef<const char*> arguments,
                                                      clang::DiagnosticConsumer& consumer);

}  // namespace lw::frontend
