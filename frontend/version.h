#pragma once

#include <string>

namespace lw::frontend {

/// Of the library that is loaded, as it names itself.
std::string clang_version();

}  // namespace lw::frontend
