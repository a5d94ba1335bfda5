// The hardware libraries in which a file's intrinsics are looked up. None is read before the file
// is seen to need it.
#pragma once

#include "frontend/parse.h"
#include "frontend/translation_unit.h"
#include "ir/target.h"

namespace lw::frontend {

/// A call of a function or a macro from a header of intrinsics.
struct IntrinsicCall {
  std::string name;
  llvm::ArrayRef<const clang::Expr*> arguments;
  std::shared_ptr<const ir::Instruction> description;  ///< Null if no library has one.
  std::size_t library = 0;
};

class Catalog {
 public:
  explicit Catalog(const ParseOptions& options)
      : libraries_(options.libraries), keeps_demands_(options.keeps_demands) {}

  const std::vector<SourceLibrary>& libraries() const { return libraries_; }
  bool keeps_demands() const { return keeps_demands_; }
  std::shared_ptr<const ir::Target> target(std::size_t library) const;

  /// Nothing for any other expression.
  std::optional<IntrinsicCall> as_intrinsic(const Parsed& parsed, const clang::Expr* expr) const;
  /// Many intrinsics are macros for the compiler's builtins. In these texts of their headers, each
  /// that the file uses is a call which keeps its name and its arguments.
  std::vector<SourceFile> headers_with_calls(const Parsed& parsed) const;
  /// Says where to describe it.
  [[noreturn]] void refuse_unknown(const Parsed& parsed, const clang::Expr* use,
                                   const std::string& name) const;

 private:
  bool may_describe(const Parsed& parsed, std::size_t library, clang::SourceLocation place) const;
  IntrinsicCall find(const Parsed& parsed, const std::string& name,
                     clang::SourceLocation place) const;

  std::vector<SourceLibrary> libraries_;
  bool keeps_demands_;
  mutable std::map<std::size_t, std::shared_ptr<const ir::Target>> targets_;
};

/// Whether the text is in one of the headers that come with the compiler.
bool is_the_compilers(const Parsed& parsed, clang::SourceLocation place);
bool is_the_compilers(llvm::StringRef path);
/// Whether it is from such a header for one architecture, so that portable code cannot name it.
bool is_for_one_machine(const clang::Decl* declaration);
/// The machine that the file was parsed for, as libraries spell it.
std::string architecture_of(const Parsed& parsed);

}  // namespace lw::frontend
