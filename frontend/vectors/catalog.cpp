#include "frontend/vectors/catalog.h"

#include <clang/Basic/TargetInfo.h>
#include <llvm/Support/Path.h>

#include "frontend/vectors/layout.h"
#include "ir/vector_use.h"

namespace lw::frontend {
namespace {

/// A library may use an intrinsic's own name for a relative that suits loops better.
constexpr const char* kExactSuffix = "_as_written";

llvm::StringRef path_of(const Parsed& parsed, clang::SourceLocation place) {
  return parsed.sources().getFilename(parsed.sources().getSpellingLoc(place));
}

/// The name that a macro from `headers_with_calls` passes first; null for any other call.
const clang::StringLiteral* macro_name(const Parsed& parsed, const clang::CallExpr* call) {
  const auto* callee = dyn_cast<clang::CStyleCastExpr>(call->getCallee()->IgnoreParens());
  if (callee == nullptr || call->getNumArgs() == 0 || !callee->getBeginLoc().isMacroID() ||
      !isa<clang::IntegerLiteral>(callee->getSubExpr()->IgnoreImpCasts())) {
    return nullptr;
  }
  const auto* name = dyn_cast<clang::StringLiteral>(call->getArg(0)->IgnoreImpCasts());
  return name != nullptr && parsed.is_replaced(path_of(parsed, name->getBeginLoc())) ? name
                                                                                     : nullptr;
}

}  // namespace

std::shared_ptr<const ir::Target> Catalog::target(std::size_t library) const {
  std::shared_ptr<const ir::Target>& slot = targets_[library];
  if (!slot) slot = libraries_[library].load();
  return slot;
}

bool Catalog::may_describe(const Parsed& parsed, std::size_t library,
                           clang::SourceLocation place) const {
  const SourceLibrary& candidate = libraries_[library];
  if (!candidate.architecture.empty() && candidate.architecture != architecture_of(parsed))
    return false;
  const llvm::StringRef file = llvm::sys::path::filename(path_of(parsed, place));
  return is_the_compilers(parsed, place) ||
         llvm::any_of(candidate.headers, [&](llvm::StringRef header) {
           return llvm::sys::path::filename(header.trim("<>\"")) == file;
         });
}

IntrinsicCall Catalog::find(const Parsed& parsed, const std::string& name,
                            clang::SourceLocation place) const {
  for (std::size_t library = 0; library < libraries_.size(); ++library) {
    if (!may_describe(parsed, library, place)) continue;
    for (const std::string& spelling : {name + kExactSuffix, name}) {
      if (auto description = target(library)->instruction(spelling))
        return {name, {}, std::move(description), library};
    }
  }
  return {name};
}

std::optional<IntrinsicCall> Catalog::as_intrinsic(const Parsed& parsed,
                                                   const clang::Expr* expr) const {
  const auto* call = dyn_cast<clang::CallExpr>(expr);
  if (call == nullptr) return {};
  const llvm::ArrayRef<const clang::Expr*> arguments(call->getArgs(), call->getNumArgs());
  if (const clang::StringLiteral* name = macro_name(parsed, call)) {
    IntrinsicCall found = find(parsed, name->getString().str(), name->getBeginLoc());
    found.arguments = arguments.drop_front();
    return found;
  }
  const clang::FunctionDecl* callee = call->getDirectCallee();
  if (callee == nullptr || callee->getIdentifier() == nullptr || callee->getBuiltinID() != 0 ||
      callee->hasAttr<clang::OverloadableAttr>() || isa<clang::CXXMethodDecl>(callee) ||
      !isa<clang::DeclRefExpr>(call->getCallee()->IgnoreParenImpCasts())) {
    return {};
  }
  IntrinsicCall found = find(parsed, callee->getNameAsString(), callee->getLocation());
  found.arguments = arguments;
  if (!found.description && !is_the_compilers(parsed, callee->getLocation())) return {};
  return found;
}

std::vector<SourceFile> Catalog::headers_with_calls(const Parsed& parsed) const {
  const clang::SourceManager& sources = parsed.sources();
  std::map<clang::FileID, std::map<unsigned, std::string, std::greater<>>> insertions;
  std::set<const clang::MacroInfo*> seen;
  for (const auto& [place, name, macro, is_nested] : parsed.expansions()) {
    if (!macro->isFunctionLike() || macro->isVariadic() || macro->tokens_empty() ||
        !seen.insert(macro).second) {
      continue;
    }
    // The compiler's standard headers, such as <stdarg.h>, are no reason to read a library.
    const llvm::StringRef file =
        llvm::sys::path::filename(path_of(parsed, macro->getDefinitionLoc()));
    if (file.ltrim('_').starts_with("std") || file == "tgmath.h" ||
        !find(parsed, name->getName().str(), macro->getDefinitionLoc()).description) {
      continue;
    }
    std::string call =
        fmt::format(") const (*)(const void*, ...))0)(\"{}\"", name->getName().str());
    for (const clang::IdentifierInfo* parameter : macro->params())
      call += fmt::format(", ({})", parameter->getName().str());
    const clang::Token& last = macro->tokens().back();
    const auto [id, begin] = sources.getDecomposedLoc(macro->tokens().front().getLocation());
    insertions[id][begin] = "((__typeof__(";
    insertions[id][sources.getFileOffset(last.getLocation()) + last.getLength()] = call + ")";
  }
  std::vector<SourceFile> headers;
  for (const auto& [id, texts] : insertions) {
    SourceFile& header = headers.emplace_back(SourceFile{
        sources.getFileEntryRefForID(id)->getName().str(), sources.getBufferData(id).str()});
    for (const auto& [offset, text] : texts) header.text.insert(offset, text);
  }
  return headers;
}

void Catalog::refuse_unknown(const Parsed& parsed, const clang::Expr* use,
                             const std::string& name) const {
  std::string help = "describe it in a library of your own, and name that with --from";
  for (const SourceLibrary& library : llvm::reverse(libraries_)) {
    if (library.architecture != architecture_of(parsed)) continue;
    help += fmt::format("; or add it to {}/library.h", library.folder);
    break;
  }
  parsed.refuse(use, fmt::format("the intrinsic '{}', which no hardware library describes", name),
                help);
}

bool is_the_compilers(llvm::StringRef path) { return path.starts_with(LW_CLANG_RESOURCE_DIR); }

bool is_the_compilers(const Parsed& parsed, clang::SourceLocation place) {
  return place.isValid() && is_the_compilers(path_of(parsed, place));
}

bool is_for_one_machine(const clang::Decl* declaration) {
  const clang::SourceManager& sources = declaration->getASTContext().getSourceManager();
  const llvm::StringRef path =
      sources.getFilename(sources.getSpellingLoc(declaration->getLocation()));
  return is_the_compilers(path) && ir::is_header_of_intrinsics(llvm::sys::path::filename(path));
}

std::string architecture_of(const Parsed& parsed) {
  const llvm::Triple& triple = parsed.ast().getTargetInfo().getTriple();
  return triple.isX86() ? "x86_64" : llvm::Triple::getArchTypeName(triple.getArch()).str();
}

}  // namespace lw::frontend
