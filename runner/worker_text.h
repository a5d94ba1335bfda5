#pragma once

#include <string_view>

namespace lw::runner {

/// The contents of worker.c.
std::string_view worker_text();

}  // namespace lw::runner
