// Obligations whose failure makes the source undefined. Only a comparison of two kernels asks for
// them: it may assume the first kernel's, and must prove the second's.
#pragma once

#include <string_view>

namespace lw::ir {

/// How the reason of such an obligation ends.
inline constexpr std::string_view kUndefined = ", which is undefined";

}  // namespace lw::ir
