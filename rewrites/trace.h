#pragma once

#include <string>

#include "rewrites/schedule.h"

namespace lw::rewrites {

/// The first line of every trace. Replaying one is running it, so every step is proved again.
constexpr std::string_view kTraceHeader = "-- Loopwright trace, format 1\n";

/// The steps up to `last`, as straight-line Lua that uses only primitives.
std::string trace(const std::string& kernel_name, const std::shared_ptr<const Step>& last);

}  // namespace lw::rewrites
