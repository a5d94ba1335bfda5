// Keeps large libraries as they were read, since Clang takes a while over a thousand templates.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/source.h"

namespace lw::ir {
struct Target;
}

namespace lw::engine {

/// Reads a library, and adds each file that it read to the list.
using ReadLibrary = std::function<ir::Target(std::vector<SourceFile>&)>;

/// What `read` gives for the library of this path and variant. It comes from the user's cache
/// folder if neither this program nor one of the files has changed since; a cache that is missing,
/// damaged or read-only only costs time.
ir::Target cached_library(const std::string& name, const ReadLibrary& read);

}  // namespace lw::engine
