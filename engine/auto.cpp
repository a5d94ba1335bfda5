#include "engine/auto.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <set>
#include <sstream>

#include "engine/targets.h"

namespace lw::engine {
namespace {

/// Each is tried if the whole that the one before made is refused, by the final proof or for want
/// of a guard.
constexpr std::array kAmbitions = {"full", "unblocked", "plain", "none"};

std::string literal(const std::string& text) {
  std::string result = "\"";
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    result +=
        code < ' ' || c == '"' || c == '\\' ? fmt::format("\\{:03}", code) : std::string(1, c);
  }
  return result + '"';
}

std::string search_script(const AutoRequest& request, const char* ambition) {
  std::string allowed;
  std::string sizes;
  for (const std::string& opt_in : request.allowed) allowed += literal(opt_in) + ", ";
  for (const auto& [name, value] : request.sizes)
    sizes += fmt::format("[{}] = {}, ", literal(name), value);
  return fmt::format(
      "return require(\"loopwright.auto\")({{ kernel = {}, allowed = {{ {}}}, sizes = {{ {}}}, "
      "with_choices = {}, ambition = \"{}\" }})\n",
      literal(request.kernel), allowed, sizes, request.with_choices, ambition);
}

void require_known_sizes(const AutoRequest& request, const ir::Function& function) {
  std::set<std::string> known;
  for (const ir::Kernel& region : function.regions) {
    for (const ir::Sym& parameter : region.parameters) {
      if (parameter->role == ir::Role::Parameter) known.insert(parameter->name);
    }
  }
  for (const auto& [name, value] : request.sizes) {
    if (known.contains(name)) continue;
    throw Failure(
        {.problem = Problem::BadInput,
         .message = fmt::format("'{}' has no scalar parameter '{}'", request.kernel, name),
         .help = known.empty() ? "" : fmt::format("there are {}", fmt::join(known, ", "))});
  }
}

void require_one_cpu(const std::string& names) {
  const Targets targets = load_targets(names);
  if (targets.are_several) fail(Problem::BadInput, "'auto' schedules for one target at a time");
  if (targets.versions.front()->gpu) fail(Problem::Unsupported, "'auto' has no rules for GPUs");
}

/// The search returns a line of opt-ins that would pay, and then the script.
std::string search(Job job, const AutoRequest& request, const char* ambition,
                   AutoFindings& findings) {
  job.script = "<auto>";
  job.script_text = search_script(request, ambition);
  Outcome outcome = run(job);
  require_known_sizes(request, outcome.runs.front().functions.front());
  const std::string result = outcome.runs.front().result;
  const std::size_t first_line = result.find('\n');
  job.script_text = result.substr(first_line + 1);
  // What was found for a target's longest vectors has to serve the shorter ones too.
  if (outcome.runs.size() > 1) outcome = run(job);

  findings = {.changes_kernel = outcome.text() != outcome.source->text};
  std::istringstream opt_ins(result.substr(0, first_line));
  for (std::string opt_in; opt_ins >> opt_in;) findings.would_pay.push_back(opt_in);
  return job.script_text;
}

}  // namespace

std::string auto_schedule(const Job& job, const AutoRequest& request, AutoFindings* findings) {
  require_one_cpu(job.target);
  AutoFindings ignored;
  for (const auto* ambition = kAmbitions.begin();; ++ambition) {
    try {
      return search(job, request, *ambition, findings != nullptr ? *findings : ignored);
    } catch (Failure& failure) {
      Diagnostic& diagnostic = failure.diagnostic;
      if (is_refusal(diagnostic.problem) && ambition + 1 != kAmbitions.end()) continue;
      // The user did not write the line that starts the search.
      if (diagnostic.where && diagnostic.where.file->path == "<auto>") {
        diagnostic.where = {};
        diagnostic.details.clear();
      }
      throw;
    }
  }
}

}  // namespace lw::engine
