// Instances of function templates, and of members of class templates.
#pragma once

#include <string>

#include "frontend/lookup.h"

namespace lw::frontend {

/// Lines for the end of the file that have the compiler make the instance `name` of `generic`.
std::string request_for(const Parsed& parsed, const Definition& generic, const std::string& name);
/// That instance, once the longer file is parsed.
const clang::FunctionDecl& requested_instance(const Parsed& parsed, const std::string& name);

/// The first instance that the file itself makes, or null.
const clang::FunctionDecl* first_instance(const clang::FunctionDecl& generic);

/// A constant condition, valid in the template's body, that holds only in this instance. Empty for
/// a function that is no instance. Refuses arguments that cannot be named there.
std::string instance_condition(const Parsed& parsed, const clang::FunctionDecl& function);

}  // namespace lw::frontend
