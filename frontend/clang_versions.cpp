#include "frontend/clang_versions.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/Utils.h>

#if LLVM_VERSION_MAJOR >= 22
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <llvm/Support/VirtualFileSystem.h>
#endif

namespace lw::frontend {

const clang::NamedDecl* alias_as_written(const clang::Type* type) {
#if LLVM_VERSION_MAJOR >= 22
  if (const auto* used = dyn_cast<clang::UsingType>(type)) return used->getDecl();
#else
  if (const auto* elaborated = dyn_cast<clang::ElaboratedType>(type))
    type = elaborated->getNamedType().getTypePtr();
  if (const auto* used = dyn_cast<clang::UsingType>(type)) return used->getFoundDecl();
#endif
  const auto* defined = dyn_cast<clang::TypedefType>(type);
  return defined != nullptr ? defined->getDecl() : nullptr;
}

std::unique_ptr<clang::CompilerInstance> compiler_for(llvm::ArrayRef<const char*> arguments,
                                                      clang::DiagnosticConsumer& consumer) {
#if LLVM_VERSION_MAJOR >= 22
  clang::DiagnosticOptions defaults;
  const auto driver_diagnostics = clang::CompilerInstance::createDiagnostics(
      *llvm::vfs::getRealFileSystem(), defaults, &consumer, false);
#else
  const auto driver_diagnostics =
      clang::CompilerInstance::createDiagnostics(new clang::DiagnosticOptions, &consumer, false);
#endif
  clang::CreateInvocationOptions options;
  options.Diags = driver_diagnostics;
  std::shared_ptr<clang::CompilerInvocation> invocation =
      clang::createInvocation(arguments, options);
  if (!invocation) return nullptr;

  // Flags taken from a build may ask for files to be written beside the object.
  invocation->getDependencyOutputOpts() = {};
  invocation->getDiagnosticOpts().DiagnosticSerializationFile.clear();
#if LLVM_VERSION_MAJOR >= 22
  auto compiler = std::make_unique<clang::CompilerInstance>(std::move(invocation));
  compiler->createVirtualFileSystem(llvm::vfs::getRealFileSystem(), &consumer);
#else
  auto compiler = std::make_unique<clang::CompilerInstance>();
  compiler->setInvocation(std::move(invocation));
#endif
  compiler->createDiagnostics(&consumer, false);
  return compiler;
}

}  // namespace lw::frontend
