#include "cli/subject.h"

#include <fmt/core.h>

#include <algorithm>

#include "backends/machine.h"
#include "ir/gpu.h"
#include "ir/premises.h"
#include "runner/entry.h"
#include "runner/tables.h"
#include "support/files.h"
#include "support/processor.h"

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

/// A GPU's entries say which path they took, so without probes the lines keep their numbers.
void choose_cuda_text(const Options& options, const engine::Outcome& outcome,
                      runner::Subject& subject) {
  const bool is_all_gpu =
      runner::uses_gpu(subject) &&
      std::ranges::all_of(subject.kernels, [](const runner::KernelPair& kernel) {
        return ir::uses_gpu(kernel.after.body) || kernel.before.body == kernel.after.body;
      });
  if (!options.export_folder.empty() && !runner::uses_gpu(subject))
    fail(Problem::BadInput, "--export needs a script that puts a kernel on a GPU");
  if (options.edited.empty()) {
    if (is_all_gpu && subject.drivers.empty()) subject.scheduled = outcome.text({});
    return;
  }
  if (!is_all_gpu)
    fail(Problem::BadInput, "--edited needs a script that puts its kernels on a GPU");
  subject.scheduled = read_file(options.edited)->text;
  subject.scheduled_path = options.edited;
}

}  // namespace

bool runs_here(const ir::Target& target) {
  const Processor processor = this_processor();
  return target.architecture.empty() || (target.architecture == processor.architecture &&
                                         processor.lacks(target.features).empty());
}

std::vector<runner::Subject> make_subjects(const Options& options) {
  return make_subjects(options, engine::run(options.job));
}

std::vector<runner::Subject> make_subjects(const Options& options, const engine::Outcome& outcome) {
  const engine::Job& job = options.job;
  const std::vector<backends::Version>& versions = outcome.versions;
  std::vector<runner::Subject> subjects;
  std::vector<std::string> flags = backends::compiler_flags(versions);
  for (auto version = versions.begin(); version != versions.end(); ++version) {
    // A target's lengths are all run together, from its least, which comes last.
    const std::string macro = backends::presence_macro(*version->target);
    if (version + 1 != versions.end() && backends::presence_macro(*version[1].target) == macro)
      continue;
    if (version->kernels.empty()) continue;
    runner::Subject& subject = subjects.emplace_back(
        runner::Subject{.original = outcome.source,
                        .scheduled = outcome.text({std::string(runner::kFastPathProbe), macro}),
                        .user_flags = job.compiler_flags,
                        .output_flags = flags,
                        .include_folder = engine::include_folder(),
                        .target = version->target,
                        .tools = options.tools,
                        .drivers = options.drivers});
    for (const backends::Scheduled& kernel : version->kernels)
      subject.kernels.push_back({runner::with_own_tables(kernel.before),
                                 runner::with_own_tables(with_source_permissions(kernel.after))});
    choose_cuda_text(options, outcome, subject);
    // Stand-ins run on a processor that would answer no.
    const bool is_stood_in = !version->target->stand_ins.empty() && !runs_here(*version->target);
    if (version->is_one_of_several && is_stood_in)
      subject.output_flags.push_back(fmt::format("-D{}=1", macro));
    flags.push_back(fmt::format("-D{}=0", macro));
  }
  if (subjects.empty()) {
    throw Failure(
        {.problem = Problem::BadInput,
         .message = fmt::format("'{}' opens no kernel, so there is nothing to run", job.script),
         .help = "a script starts with: local k = kernel(\"name\")"});
  }
  return subjects;
}

}  // namespace lw::cli
