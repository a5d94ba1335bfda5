#pragma once

#include <string>

namespace lw::rewrites {

/// The primitives and queries as definitions for the Lua language server, for editors.
std::string lua_stubs();

}  // namespace lw::rewrites
