// The comments that mark a region.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "backends/guards.h"

namespace lw::backends {

constexpr std::string_view kEndMark = "// loopwright: end";

std::vector<std::string> guarded_facts(const Guards& guards);

/// The opening comment, in unindented lines of at most `width` columns where that is possible.
/// It has all that any of the kernels, one for each target, was allowed or told.
std::string banner(const std::vector<const ir::Kernel*>& kernels,
                   const std::vector<std::string>& guarded, const std::vector<std::string>& targets,
                   const std::vector<std::string>& flags, std::size_t width);
/// A line for that comment, or nothing if there are no `facts`.
std::string requirements_entry(const std::vector<std::string>& facts, std::size_t width);

}  // namespace lw::backends
