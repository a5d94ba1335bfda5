// Running Clang, and finding what it parsed in the source text.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "frontend/clang.h"
#include "support/diagnostic.h"

namespace clang {
class CompilerInstance;
class FrontendAction;
}  // namespace clang

namespace lw::frontend {

class Catalog;

/// One use of a macro outside the system's headers.
struct Expansion {
  clang::SourceLocation place;  ///< Of the outermost macro's name.
  const clang::IdentifierInfo* name = nullptr;
  const clang::MacroInfo* macro = nullptr;
  bool is_nested = false;  ///< Another macro's definition names it.
};

/// A file that compiled, with its syntax tree.
class Parsed {
 public:
  /// Bad flags and compile errors are bad input. Warnings are dropped. `replacements` stand in for
  /// the headers at their paths.
  Parsed(std::shared_ptr<const SourceFile> file, const std::vector<std::string>& flags,
         std::vector<SourceFile> replacements = {});
  ~Parsed();
  Parsed(const Parsed&) = delete;
  Parsed& operator=(const Parsed&) = delete;

  const std::shared_ptr<const SourceFile>& file() const { return file_; }
  clang::ASTContext& ast() const;
  const clang::SourceManager& sources() const;
  const clang::Preprocessor& preprocessor() const;
  bool strict_aliasing() const;
  /// Every `#pragma` and `_Pragma` that took effect, known to Clang or not.
  const std::vector<clang::SourceLocation>& pragmas() const { return pragmas_; }
  /// What each of those says after the word `pragma`, as one line.
  const std::vector<std::string>& pragma_texts() const { return pragma_texts_; }
  /// The text that `#if` left out, from the directive that begins it to the one that ends it.
  const std::vector<clang::SourceRange>& skipped() const { return skipped_; }

  bool is_replaced(llvm::StringRef path) const;

  const std::vector<Expansion>& expansions() const { return expansions_; }
  /// Those that the tokens came from, in source order, each before those that it names.
  std::span<const Expansion> expansions_in(clang::SourceRange tokens) const;

  /// The text that a range of tokens was written as, or the macro calls that it came from.
  SourceRange where(clang::SourceRange tokens) const;
  SourceRange where(const clang::Stmt* node) const { return where(node->getSourceRange()); }
  SourceRange where(const clang::Decl* node) const { return where(node->getLocation()); }

  /// Refuses `construct`, a noun phrase, as unsupported.
  [[noreturn]] void refuse(SourceRange place, const std::string& construct,
                           std::string help = {}) const;
  template <class Node>
  [[noreturn]] void refuse(const Node* node, const std::string& construct,
                           std::string help = {}) const {
    refuse(where(node), construct, std::move(help));
  }

  std::shared_ptr<const Catalog> catalog;  ///< Of its intrinsics; may be null.

 private:
  class Errors;
  class Recorder;
  void run(const std::vector<std::string>& flags, bool keeps_asserts);

  std::shared_ptr<const SourceFile> file_;
  std::vector<SourceFile> replacements_;
  mutable std::map<clang::FileID, std::shared_ptr<const SourceFile>> headers_;
  std::vector<clang::SourceLocation> pragmas_;
  std::vector<std::string> pragma_texts_;
  std::vector<clang::SourceRange> skipped_;
  std::vector<Expansion> expansions_;
  bool kept_an_assert_ = false;
  std::unique_ptr<Errors> errors_;
  std::unique_ptr<clang::CompilerInstance> compiler_;
  /// Left open, since ending it frees the tree.
  std::unique_ptr<clang::FrontendAction, void (*)(clang::FrontendAction*)> action_;
};

}  // namespace lw::frontend
