// What the schedules changed, for all targets together.
#pragma once

#include <vector>

#include "backends/region.h"

namespace lw::backends {

/// A region as one target's schedule left it.
struct Alternative {
  const Version* version;
  const Scheduled* kernel;
  Region region;
};

/// The alternatives that replace one piece of text, in the order of their versions. Never empty.
using Change = std::vector<Alternative>;

/// A version that left a kernel as it was has no part in its change.
std::vector<Change> find_changes(const std::vector<Version>& versions);

}  // namespace lw::backends
