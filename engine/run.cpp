#include "engine/run.h"

#include <filesystem>

#include "engine/binding.h"
#include "engine/home.h"
#include "rewrites/order.h"
#include "rewrites/trace.h"
#include "support/files.h"

namespace lw::engine {

std::string include_folder() { return home_folder("include"); }

Outcome run(const Job& job) {
  Outcome outcome;
  outcome.source = read_file(job.source);
  outcome.target = load_target(job.target);
  outcome.solver = std::make_shared<checker::Solver>();
  const frontend::TranslationUnit unit(
      outcome.source, {flags_to_parse_with(outcome.target, job.compiler_flags), include_folder()});
  if (job.script.empty()) return outcome;

  Sandbox sandbox(std::filesystem::path(job.script).parent_path().string(), home_folder("scripts"));
  Binding binding(sandbox, unit, outcome.target, *outcome.solver);
  sandbox.run_library("loopwright/start.lua");
  sandbox.run_script(job.script);
  for (const auto& [name, schedule] : binding.kernels()) {
    schedule.prove();
    outcome.functions.push_back(schedule.function());
    for (const rewrites::Schedule& region : schedule.regions())
      outcome.kernels.push_back(
          {region.state().original, region.kernel(), rewrites::reordered_within(region)});
    outcome.steps += outcome.histories.emplace_back(name, schedule.steps()).second.size();
  }
  return outcome;
}

std::string Outcome::text(const backends::PrintOptions& options) const {
  return backends::print_file(*source, kernels, target, *solver, options);
}

std::string Outcome::trace() const {
  std::string script(rewrites::kTraceHeader);
  for (const auto& [name, taken] : histories) script += rewrites::trace(name, taken);
  return script;
}

}  // namespace lw::engine
