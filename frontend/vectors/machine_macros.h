// Macros that only tell which machine the file is compiled for. Lifted code is meant for other
// machines too, so it cannot stand under conditions on them.
#pragma once

#include <string>

#include "frontend/parse.h"

namespace lw::frontend {

/// Whether the innermost `#if` around its definition tests only the machine.
bool is_chosen_by_the_machine(const Parsed& parsed, const clang::MacroInfo& macro);

/// The condition of an `#if`, with the values that such macros have at `place`. Empty if it tests
/// nothing else.
std::string without_the_machine(const Parsed& parsed, const std::string& condition,
                                clang::SourceLocation place);

}  // namespace lw::frontend
