#pragma once

#include <string>

namespace lw::checker {

/// Of the library that is loaded, such as "4.8.12".
std::string z3_version();

}  // namespace lw::checker
