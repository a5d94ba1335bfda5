#pragma once

#include <cstdint>

namespace lw::checker {

/// How hard to try for a proof. Less effort finds fewer, and never a wrong one.
enum class Effort : std::uint8_t { Full, WithoutZ3 };

}  // namespace lw::checker
