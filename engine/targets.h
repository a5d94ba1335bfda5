// What `-t` names.
#pragma once

#include <string>
#include <vector>

#include "ir/target.h"

namespace lw::engine {

struct Targets {
  /// In the order given. A length-agnostic one comes at each of its lengths, the longest first.
  std::vector<std::shared_ptr<const ir::Target>> versions;
  bool are_several = false;  ///< Lengths aside.
};

/// Reads names for `load_target`, parted by commas.
Targets load_targets(const std::string& list);

}  // namespace lw::engine
