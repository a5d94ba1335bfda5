#include "frontend/version.h"

#include <clang/Basic/Version.h>

namespace lw::frontend {

std::string clang_version() { return clang::getClangFullVersion(); }

}  // namespace lw::frontend
