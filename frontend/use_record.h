// Every use of a function's own variables, with the stretch of code whose values it may see.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "frontend/clang.h"

namespace lw::frontend {

/// A stretch of the function, on a clock that ticks as it is walked in source order.
struct Span {
  int begin = 0;
  int end = 0;

  bool holds(int time) const { return begin <= time && time <= end; }
};

struct UseRecord {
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

  std::vector<Use> uses;  ///< In order of time.
  std::map<const clang::VarDecl*, std::vector<std::size_t>> uses_of;
  std::map<const clang::Stmt*, Span> spans;
  std::vector<const clang::NamedDecl*> declared;  ///< In order of time.
  std::map<const clang::NamedDecl*, Span> scopes;
};

UseRecord record_uses(const clang::FunctionDecl& function);

}  // namespace lw::frontend
