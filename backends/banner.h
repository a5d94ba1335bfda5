// The comments that mark a region.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "backends/guards.h"

namespace lw::backends {

constexpr std::string_view kEndMark = "// loopwright: end";

/// The opening comment, in unindented lines of at most `width` columns where that is possible.
std::string banner(const ir::Kernel& kernel, const Guards& guards, const std::string& target,
                   const std::vector<std::string>& flags, std::size_t width);

}  // namespace lw::backends
