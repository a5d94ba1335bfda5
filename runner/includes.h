// Lets a copy of a source, in another folder, include the files that lie beside the source. A
// search path would also show them to every header, in the place of its own of the same names.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace lw::runner {

/// With a whole path in each `#include "name"` that `folder` can serve.
std::string with_pinned_includes(std::string_view text, const std::filesystem::path& folder);

/// Whether it may name a file in some other way, as through a macro.
bool hides_includes(std::string_view text);

}  // namespace lw::runner
