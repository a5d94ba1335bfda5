// A target as bytes, which only the very program that wrote them may read back.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lw::ir {

struct Target;

/// Nothing for a target with a matrix unit.
std::optional<std::string> archived(const Target& target);

/// `bytes` must be exactly what `archived` gave.
Target unarchived(std::string_view bytes);

}  // namespace lw::ir
