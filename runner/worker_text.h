#pragma once

#include <string_view>

namespace lw::runner {

/// The contents of worker.c.
std::string_view worker_text();
/// The contents of hwcheck/worker.c.
std::string_view hwcheck_worker_text();
/// The contents of driver_probe.c.
std::string_view driver_probe_text();
/// The contents of gpu/compare.c.
std::string_view compare_text();
/// The contents of gpu/timer.cuh.
std::string_view timer_text();
/// The contents of profile/roofs.c.
std::string_view roofs_text();
/// The contents of profile/sampler.c.
std::string_view sampler_text();

}  // namespace lw::runner
