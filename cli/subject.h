#pragma once

#include "cli/options.h"
#include "runner/subject.h"

namespace lw::cli {

/// Runs the job's script, which must open a kernel, and readies both versions for the runner.
runner::Subject make_subject(const Options& options);

}  // namespace lw::cli
