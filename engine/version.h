#pragma once

#include <string>

namespace lw::engine {

/// Such as "0.1.0".
std::string own_version();

/// A line for Loopwright, and one for each library that can affect a verdict or the output.
std::string versions();

}  // namespace lw::engine
