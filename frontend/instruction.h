#pragma once

#include <functional>
#include <map>

#include "frontend/parse.h"
#include "ir/target.h"

namespace lw::frontend {

/// Gives an unnamed register for an `lw::row`, `lw::tile` or `lw::fragment` type, an unnamed
/// operand for an `lw::window` or `lw::pointer`, and nothing for any other.
using RegisterOf = std::function<std::optional<ir::Symbol>(clang::QualType)>;

/// By their canonical declarations.
using Settings = std::map<const clang::Decl*, std::shared_ptr<const ir::Setting>>;

/// The parameters, body, preconditions and settings of an instruction that does what `function`
/// does.
ir::Instruction read_instruction(const Parsed& parsed, const clang::FunctionDecl& function,
                                 const RegisterOf& register_of, const Settings& settings);

}  // namespace lw::frontend
