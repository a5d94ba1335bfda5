// What a function does with its own variables, before, in and after any part of it.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "frontend/use_record.h"

namespace lw::frontend {

/// How a variable that is declared before a span stands there. Each answer errs the safe way.
struct Standing {
  bool is_written = false;      ///< The span may change it.
  bool is_read_first = false;   ///< The span may see the value that it had before.
  bool is_initialised = false;  ///< That value may be read on entry.
  bool is_read_later = false;   ///< Other code, or the span again, may see what the span leaves.
  bool has_escaped = false;     ///< A pointer or a reference from outside the span may reach it.
  bool has_leaked = false;      ///< A pointer from outside the span may have been made from it.
  bool never_changes = false;   ///< It keeps the value that it is declared with.
};

class VariableUses {
 public:
  /// Variables called one of `unseen` are taken to be read and written anywhere.
  VariableUses(const clang::FunctionDecl& function,
               const std::set<std::string, std::less<>>& unseen);

  Span span(const clang::Stmt* first, const clang::Stmt* last) const;
  /// Those that the span uses and that are declared before it, in the order of declaration.
  std::vector<const clang::VarDecl*> used_from_outside(Span span) const;
  Standing standing(const clang::VarDecl* variable, Span span) const;
  /// Whether it has the value that it was declared with whenever the span begins.
  bool is_unchanged_at(const clang::VarDecl* variable, Span span) const;
  bool is_used_after(const clang::VarDecl* variable, Span span) const;

  /// What the function has declared that is in scope where the span begins, outermost first.
  std::vector<const clang::NamedDecl*> in_scope(Span span) const;
  /// Whether the name of something in scope at the span means the same all through the span.
  bool is_nameable(const clang::NamedDecl* declaration, Span span) const;
  /// Null for what the function does not declare.
  const Span* scope_of(const clang::NamedDecl* declaration) const;

 private:
  UseRecord record_;
  const std::set<std::string, std::less<>>& unseen_;
};

}  // namespace lw::frontend
