// Finding functions by the names that users give them.
#pragma once

#include <string>
#include <vector>

#include "frontend/parse.h"

namespace lw::frontend {

struct Definition {
  std::string name;  ///< Qualified, as C++ would call it.
  /// With "#2" after it for the second of several overloads.
  std::string unique_name;
  const clang::FunctionDecl* function = nullptr;
};

/// The functions of the main file, and the lambdas that initialise its globals, in source order.
std::vector<Definition> find_definitions(const Parsed& parsed);

/// Qualified, with any template arguments.
std::string qualified_name(const clang::NamedDecl& declaration);
/// "a::B::f" for "a::B<int>::f<3>".
std::string without_template_arguments(llvm::StringRef name);

/// The one that `name` means: "f", "dsp::Mixer::mix", "f#2" or "f(int, float*)". For an instance
/// of a template it is the template. An unknown or ambiguous name is bad input.
const Definition& look_up(const Parsed& parsed, const std::vector<Definition>& definitions,
                          const std::string& name);

}  // namespace lw::frontend
