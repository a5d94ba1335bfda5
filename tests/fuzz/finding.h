#pragma once

#include <optional>
#include <string>

namespace lw::fuzz {

/// Something wrong with Loopwright. Shrinking keeps the kind.
struct Finding {
  std::string kind;
  std::string details;
};

using MaybeFinding = std::optional<Finding>;

}  // namespace lw::fuzz
