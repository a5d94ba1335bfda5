#pragma once

#include <optional>

#include "rewrites/schedule.h"

namespace lw::rewrites {

/// Loops such that accesses have traded places only within one iteration of one of them. With none,
/// the schedule is right however arrays overlap. Nothing if it may have moved accesses further.
std::optional<std::vector<ir::StmtId>> reordered_within(const Schedule& schedule);

}  // namespace lw::rewrites
