// What `bench --profile` adds.
#pragma once

#include "cli/output.h"
#include "runner/bench.h"

namespace lw::cli {

/// Profiles the kernel that was timed, and adds to both forms of its report.
void add_profile(runner::Subject subject, const runner::Timed& timed, std::string& text,
                 Json& data);

}  // namespace lw::cli
