// Conditions that hold as long as a macro means what it did.
#pragma once

#include <optional>
#include <string>

#include "frontend/parse.h"
#include "ir/premises.h"

namespace lw::frontend {

/// Says that two names, in the file's language, are of one type.
ir::StaticFact same_type(const Parsed& parsed, const std::string& name, const std::string& type);

/// Whether the macro has the same definition at `place`.
bool is_in_force(const Parsed& parsed, const Expansion& expansion, clang::SourceLocation place);

/// For a macro without parameters that stands for an arithmetic type, or for arithmetic on
/// literals.
std::optional<ir::StaticFact> macro_fact(const Parsed& parsed, const Expansion& expansion);

}  // namespace lw::frontend
