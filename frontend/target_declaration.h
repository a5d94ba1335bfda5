#pragma once

#include <functional>
#include <string>

#include "ir/target.h"

namespace lw::frontend {

/// Gives a string field of the library's `lw::target` by its name.
using TargetField = std::function<std::string(const char*)>;

/// Fills in what the declaration says, given the target's `folder` and `where`. A value that
/// makes no sense is bad input.
void read_target_fields(const TargetField& field, ir::Target& target);

/// Fails as bad input unless the C text is balanced and its holes are below `arguments`. `what`
/// names it in the message, as in "the form of 'add'".
void check_form(const std::string& form, std::size_t arguments, const std::string& what,
                const SourceRange& where);

}  // namespace lw::frontend
