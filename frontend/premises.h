#pragma once

#include "frontend/reading.h"
#include "ir/premises.h"

namespace lw::frontend {

/// For the kernel that `reading` has read into `body`.
ir::Premises read_premises(const Reading& reading, const ir::Block& body);

}  // namespace lw::frontend
