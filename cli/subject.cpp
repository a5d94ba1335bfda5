#include "cli/subject.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/premises.h"

namespace lw::cli {
namespace {

/// OpenMP's reductions and atomics regroup floats in both versions, so bits cannot be compared.
ir::Kernel with_source_permissions(ir::Kernel kernel) {
  const auto is_on_floats = [](const ir::Permission& each) {
    return ir::is_float(each.buffer->type);
  };
  if (std::ranges::any_of(ir::premises_of(kernel).permissions, is_on_floats) &&
      !kernel.allows(ir::OptIn::Reassociate)) {
    kernel.allowed.insert(std::ranges::lower_bound(kernel.allowed, ir::OptIn::Reassociate),
                          ir::OptIn::Reassociate);
  }
  return kernel;
}

}  // namespace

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
    subject.kernels.push_back({kernel.before, with_source_permissions(kernel.after)});
  }
  return subject;
}

}  // namespace lw::cli
