#pragma once

#include "rewrites/schedule.h"

namespace lw::rewrites {

/// Whether each step is of a kind that leaves the same accesses in the same order, so that it is
/// right however arrays overlap. Errs by saying no.
bool keeps_order(const Schedule& schedule);

}  // namespace lw::rewrites
