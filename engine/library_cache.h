// Keeps bundled libraries as they were read, since Clang takes a while over a thousand templates.
#pragma once

#include <functional>
#include <string>

namespace lw::ir {
struct Target;
}

namespace lw::engine {

/// What `read` gives for the bundled target of this name and variant. It comes from the user's
/// cache folder if neither this program nor a bundled header has changed since; a cache that is
/// missing, damaged or read-only only costs time.
ir::Target cached_library(const std::string& name, const std::function<ir::Target()>& read);

}  // namespace lw::engine
