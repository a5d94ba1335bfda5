// A kernel is first read on hopeful terms: that no scalar outside it changes, that subscripts on
// the way to a member never vary, and that a struct need not be copied. Each hope that fails is a
// lesson, with which it is read again.
#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

/// Whether `kernel` is right as it was read with `lessons`. If not, adds to them.
bool is_settled(const Reading& reading, const ir::Kernel& kernel, std::set<std::string>& lessons);

}  // namespace lw::frontend
