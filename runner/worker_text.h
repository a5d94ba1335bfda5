#pragma once

#include <string_view>

namespace lw::runner {

/// The contents of worker.c.
std::string_view worker_text();
/// The contents of hwcheck/worker.c.
std::string_view hwcheck_worker_text();
/// The contents of driver_probe.c.
std::string_view driver_probe_text();

}  // namespace lw::runner
