#pragma once

#include <functional>

namespace lw::cli {

/// Calls `run`, which reports its own failures and gives an exit code, and calls it again whenever
/// a file that it read or looked for has changed. Only a signal ends it.
[[noreturn]] void watch(const std::function<int()>& run, bool is_quiet);

}  // namespace lw::cli
