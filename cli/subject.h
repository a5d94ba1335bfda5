#pragma once

#include "cli/options.h"
#include "runner/subject.h"

namespace lw::cli {

bool runs_here(const ir::Target& target);

/// Runs the job's script, which must open a kernel, and readies the old text and the new for the
/// runner: once for each target, with the targets before it turned off.
std::vector<runner::Subject> make_subjects(const Options& options);
/// The same for a job that has been run.
std::vector<runner::Subject> make_subjects(const Options& options, const engine::Outcome& outcome);

}  // namespace lw::cli
