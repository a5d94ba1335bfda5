#pragma once

#include <functional>

#include "frontend/parse.h"
#include "ir/target.h"

namespace lw::frontend {

/// Gives an unnamed register for an `lw::row` type, and nothing for any other.
using RegisterOf = std::function<std::optional<ir::Symbol>(clang::QualType)>;

/// The parameters, body and preconditions of an instruction that does what `function` does.
ir::Instruction read_instruction(const Parsed& parsed, const clang::FunctionDecl& function,
                                 const RegisterOf& register_of);

}  // namespace lw::frontend
