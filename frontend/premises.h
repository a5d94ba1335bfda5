#pragma once

#include "frontend/reading.h"
#include "ir/premises.h"

namespace lw::frontend {

/// For the kernel that `reading` has read into `body`. Adds to `branches` the conditions for `#if`
/// that choose the helpers, macros and data which it uses.
ir::Premises read_premises(const Reading& reading, const ir::Block& body,
                           std::vector<std::string>& branches);

}  // namespace lw::frontend
