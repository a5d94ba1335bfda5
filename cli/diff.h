#pragma once

#include <string>
#include <string_view>

namespace lw::cli {

/// The change from `before` to `after` as `patch -p0` reads it; empty if there is none.
std::string unified_diff(std::string_view path, std::string_view before, std::string_view after);

}  // namespace lw::cli
