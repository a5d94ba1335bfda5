// Added iterations that only add zero.
#pragma once

#include "checker/verdict.h"

namespace lw::checker {

/// Proves that the loop at `site`, which holds one assignment to a local, stores what is there
/// already, because every other element that it reads is a local's and holds zero. `entry` is the
/// context of `site.root`.
Verdict changes_nothing(const Context& entry, const ir::Site& site);

}  // namespace lw::checker
