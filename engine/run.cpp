#include "engine/run.h"

#include <filesystem>

#include "checker/prepare.h"
#include "engine/binding.h"
#include "engine/home.h"
#include "rewrites/trace.h"
#include "support/files.h"

namespace lw::engine {

std::string include_folder() { return home_folder("include"); }

Outcome run(const Job& job) {
  Outcome outcome;
  outcome.source = read_file(job.source);
  outcome.target = load_target(job.target);
  outcome.solver = std::make_shared<checker::Solver>();
  const frontend::TranslationUnit unit(outcome.source, {job.compiler_flags, include_folder()});
  if (job.script.empty()) return outcome;

  Sandbox sandbox(std::filesystem::path(job.script).parent_path().string(), home_folder("scripts"));
  Binding binding(sandbox, unit, outcome.target, *outcome.solver);
  sandbox.run_library("loopwright/start.lua");
  sandbox.run_script(job.script);
  for (const auto& [name, schedule] : binding.kernels()) {
    schedule.prove();
    outcome.kernels.push_back({schedule.state().original, schedule.kernel()});
    outcome.histories.emplace_back(name, schedule.state().last);
    outcome.steps += static_cast<std::size_t>(schedule.steps());
  }
  return outcome;
}

std::string Outcome::text(const backends::PrintOptions& options) const {
  return backends::print_file(*source, kernels, target, *solver, options);
}

std::string Outcome::trace() const {
  std::string script(rewrites::kTraceHeader);
  for (const auto& [name, last] : histories) script += rewrites::trace(name, last);
  return script;
}

std::vector<Survey> survey(const Job& job, const std::string& name) {
  const frontend::TranslationUnit unit(read_file(job.source),
                                       {job.compiler_flags, include_folder()});
  checker::Solver solver;
  std::vector<Survey> found;
  for (const std::string& function : name.empty() ? unit.kernel_names() : std::vector{name}) {
    try {
      found.push_back({function, checker::prepare(unit.read(function), solver)});
    } catch (const Failure& failure) {
      if (!name.empty() || failure.diagnostic.problem == Problem::Internal) throw;
      found.push_back({function, failure.diagnostic});
    }
  }
  return found;
}

}  // namespace lw::engine
