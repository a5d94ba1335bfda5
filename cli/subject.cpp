#include "cli/subject.h"

#include <fmt/core.h>

namespace lw::cli {

runner::Subject make_subject(const Options& options) {
  const engine::Job& job = options.job;
  const engine::Outcome outcome = engine::run(job);
  if (outcome.kernels.empty()) {
    throw Failure(
        {.problem = Problem::BadInput,
         .message = fmt::format("'{}' opens no kernel, so there is nothing to run", job.script),
         .help = "a script starts with: local k = kernel(\"name\")"});
  }
  runner::Subject subject{
      .original = outcome.source,
      .scheduled = outcome.text({.fast_path_probe = std::string(runner::kFastPathProbe)}),
      .user_flags = job.compiler_flags,
      .output_flags = backends::compiler_flags(outcome.kernels, outcome.target),
      .include_folder = engine::include_folder(),
      .target = std::make_shared<const ir::Target>(outcome.target),
      .tools = options.tools,
      .drivers = options.drivers};
  for (const backends::Scheduled& kernel : outcome.kernels) {
    subject.kernels.push_back({kernel.before, kernel.after});
  }
  return subject;
}

}  // namespace lw::cli
