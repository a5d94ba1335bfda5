// What a function does with its own variables, before, in and after any part of it.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "frontend/clang.h"

namespace lw::frontend {

/// A stretch of the function, on a clock that ticks as it is walked in source order.
struct Span {
  int begin = 0;
  int end = 0;

  bool holds(int time) const { return begin <= time && time <= end; }
};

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
  class Walk;

  enum class Access : std::uint8_t {
    Mention,  ///< Not evaluated.
    Read,
    Follow,  ///< Reads a pointer only to reach an element.
    Write,
    Update,
    Escape,
  };

  struct Use {
    const clang::VarDecl* variable = nullptr;
    Access access = Access::Read;
    int time = 0;
    /// From the last assignment that surely comes before it, to when it can last run without
    /// another. A value that is stored outside this stretch never reaches it.
    Span exposed;
    int earliest = 0;     ///< Code from here on may run after it.
    int sure_since = 0;   ///< It runs whenever code that holds it and begins after this does.
    bool is_set = false;  ///< The variable surely has a value by then.
    bool is_captured = false;
  };

  std::vector<Use> uses_;  ///< In order of time.
  std::map<const clang::VarDecl*, std::vector<std::size_t>> uses_of_;
  std::map<const clang::Stmt*, Span> spans_;
  std::vector<const clang::NamedDecl*> declared_;  ///< In order of time.
  std::map<const clang::NamedDecl*, Span> scopes_;
  const std::set<std::string, std::less<>>& unseen_;
};

}  // namespace lw::frontend
