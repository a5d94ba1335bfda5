// Unrolled stores, seen as the loops that they came from.
#pragma once

#include "checker/effects.h"

namespace lw::checker {

/// `uses`, which are one buffer's in order, with each run of writes that fill a box between them as
/// one write in loops of its own. It takes the place of the run's last. Whether a tile's stores
/// cover an element is then one question, and not one for each register.
std::vector<Access> rerolled(const std::vector<Access>& uses);

}  // namespace lw::checker
