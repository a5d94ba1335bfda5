#include "engine/run.h"

#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "engine/binding.h"
#include "engine/home.h"
#include "engine/scribe.h"
#include "engine/targets.h"
#include "rewrites/order.h"
#include "rewrites/trace.h"
#include "support/files.h"

namespace lw::engine {
namespace {

/// All that a trace needs of the library's start-up file.
constexpr const char* kBareStart = R"(
for name, query in pairs(core.queries) do core.primitives[name] = query end
core.kernel_metatable.__index = core.primitives
core.kernel_metatable.__metatable = false
core = nil)";

void start(Sandbox& sandbox, const std::shared_ptr<const SourceFile>& script) {
  std::error_code ignored;
  if (rewrites::is_trace(script) && !std::filesystem::exists(home_folder("scripts"), ignored)) {
    sandbox.run_script(std::make_shared<const SourceFile>(SourceFile{"start", kBareStart}));
  } else {
    sandbox.run_library("loopwright/start.lua");
  }
}

/// Runs the script for the outcome's last version. `journal` may be null.
void run_script(const Job& job, const frontend::TranslationUnit& unit, Outcome& outcome,
                Journal* journal) {
  backends::Version& version = outcome.versions.back();
  Outcome::Run& run = outcome.runs.back();
  Sandbox sandbox(std::filesystem::path(job.script).parent_path().string(), home_folder("scripts"));
  Binding binding(sandbox, unit, *version.target, *outcome.solver);
  const std::shared_ptr<const SourceFile> script =
      job.script_text.empty()
          ? read_file(job.script)
          : std::make_shared<const SourceFile>(SourceFile{job.script, job.script_text});
  start(sandbox, script);
  std::optional<Scribe> scribe;
  if (journal != nullptr) scribe.emplace(*journal, sandbox, binding, *outcome.solver);
  try {
    run.result = sandbox.run_script(script);
    for (const OpenKernel& kernel : binding.kernels())
      scribe ? scribe->prove(kernel.schedule) : kernel.schedule.prove();
  } catch (const Failure&) {
    if (scribe) scribe->finish(version.target);
    throw;
  }
  if (scribe) scribe->finish(version.target);
  for (const auto& [name, schedule] : binding.kernels()) {
    run.functions.push_back(schedule.function());
    for (const rewrites::Schedule& region : schedule.regions())
      version.kernels.push_back({region.state().original, region.kernel(),
                                 rewrites::reordered_within(region), region.state().as_read});
    outcome.steps += run.histories.emplace_back(name, schedule.steps()).second.size();
  }
}

Outcome run_versions(const Job& job, Journal* journal) {
  Outcome outcome;
  outcome.source = read_file(job.source);
  outcome.solver = std::make_shared<checker::Solver>();
  const Targets targets = load_targets(job.target);
  std::map<std::vector<std::string>, frontend::TranslationUnit> units;
  for (const auto& target : targets.versions) {
    outcome.versions.push_back({.target = target, .is_one_of_several = targets.are_several});
    outcome.runs.emplace_back();
    const std::vector<std::string> flags = flags_to_parse_with(*target, job.compiler_flags);
    const frontend::TranslationUnit& unit =
        units
            .try_emplace(flags, outcome.source,
                         parse_options(flags, job.source_libraries, targets.versions))
            .first->second;
    try {
      if (!job.script.empty()) run_script(job, unit, outcome, journal);
    } catch (Failure& failure) {
      if (targets.versions.size() > 1)
        failure.diagnostic.details.push_back(fmt::format("for the target '{}'", target->label()));
      if (targets.are_several && target->memories.empty() && failure.diagnostic.help.empty() &&
          is_refusal(failure.diagnostic.problem)) {
        failure.diagnostic.help = fmt::format(
            "to keep the original there, begin the script with: if target.name == \"{}\" then "
            "return end",
            target->name);
      }
      throw;
    }
  }
  return outcome;
}

}  // namespace

std::string include_folder() { return home_folder("include"); }

Outcome run(const Job& job) { return run_versions(job, nullptr); }
Outcome run(const Job& job, Journal& journal) { return run_versions(job, &journal); }

std::string Outcome::text(const backends::PrintOptions& options) const {
  return backends::print_file(*source, versions, *solver, options);
}

std::string Outcome::trace() const {
  std::string script(rewrites::kTraceHeader);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    std::string calls;
    for (const auto& [name, taken] : runs[i].histories) calls += rewrites::trace(name, taken);
    script += runs.size() == 1 ? calls
                               : fmt::format("if target.label == \"{}\" then\n{}end\n",
                                             versions[i].target->label(), calls);
  }
  return script;
}

}  // namespace lw::engine
