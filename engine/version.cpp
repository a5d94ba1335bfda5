#include "engine/version.h"

#include <fmt/core.h>
#include <lua.h>

#include "checker/version.h"
#include "frontend/version.h"

namespace lw::engine {

std::string own_version() { return LW_VERSION; }

std::string versions() {
  return fmt::format("loopwright {}\nClang and LLVM: {}\nZ3: {}\nLua: {}\n", own_version(),
                     frontend::clang_version(), checker::z3_version(),
                     LUA_VERSION_MAJOR "." LUA_VERSION_MINOR "." LUA_VERSION_RELEASE);
}

}  // namespace lw::engine
