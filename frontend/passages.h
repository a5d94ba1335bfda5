// The text of a block's statements, cut where neither a macro nor a pragma is torn apart.
#pragma once

#include <optional>
#include <vector>

#include "frontend/directives.h"

namespace lw::frontend {

/// The bytes [begin, end) of the main file.
struct Room {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// A statement, or several that come from one macro.
struct Passage {
  std::vector<const clang::Stmt*> statements;
  SourceRange where;  ///< With the pragmas that go with it, and its semicolon.
  Room room;          ///< From the end of the code before it to the start of the code after it.
  Lead lead;
  /// False if a macro makes both some of it and something else, so that it cannot be cut out.
  bool is_separable = true;
};

/// A function's body as it was written.
class FunctionText {
 public:
  /// The file must outlive it. A function that holds generated code is bad input.
  FunctionText(const Parsed& file, std::span<const Token> file_tokens,
               const clang::FunctionDecl& definition);

  /// `room` lies between the tokens around the statements, such as a block's braces.
  std::vector<Passage> passages(llvm::ArrayRef<const clang::Stmt*> statements, Room room) const;
  std::vector<Passage> passages(const clang::CompoundStmt& block) const;
  /// What `Directives::branches` gives. Also refuses a passage that is not separable.
  std::vector<std::string> branches(const Passage& passage) const;

  const Parsed& parsed;
  const clang::FunctionDecl& function;
  SourceRange body;
  std::span<const Token> tokens;  ///< Of `body`.
  Directives directives;
  std::vector<Token> compiled_tokens;  ///< Those that no `#if` leaves out.
};

}  // namespace lw::frontend
