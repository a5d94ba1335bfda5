// The `#if`s, in any of the user's files, that choose what a kernel's names mean.
#pragma once

#include <string>
#include <vector>

#include "frontend/parse.h"

namespace lw::frontend {

/// What a kernel takes from outside its function, and no static fact covers.
struct Definitions {
  std::vector<clang::SourceRange> declarations;
  std::vector<Expansion> macros;
};

/// Conditions for an `#if` at `place`, under which those are defined as they were read. One whose
/// macros have changed by then, as an include guard's has, cannot be tested and is left out.
std::vector<std::string> conditions_choosing(const Parsed& parsed, const Definitions& definitions,
                                             clang::SourceLocation place);

}  // namespace lw::frontend
