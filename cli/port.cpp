// `port` and `lift` are `apply` with a script of their own.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "backends/enclosure.h"
#include "backends/layout.h"
#include "cli/apply.h"
#include "cli/commands.h"
#include "cli/subject.h"
#include "ir/kernel_source.h"
#include "ir/premises.h"
#include "ir/vector_use.h"
#include "runner/driver.h"
#include "runner/verify.h"

namespace lw::cli {
namespace {

std::string quoted(const std::string& text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') literal += '\\';
    literal += c == '\n' || c == '\r' ? ' ' : c;
  }
  return literal + '"';
}

/// The lines that open the kernel and say what the options do.
std::string opening(const Options& options) {
  std::string script = fmt::format("local k = kernel({})\n", quoted(options.kernel));
  for (const std::string& opt_in : options.allowed)
    script += fmt::format("k:allow({})\n", quoted(opt_in));
  for (const std::string& fact : options.assumed)
    script += fmt::format("k:assume({})\n", quoted(fact));
  for (const auto& [a, b] : options.disjoint)
    script += fmt::format("k:disjoint({}, {})\n", quoted(a), quoted(b));
  return script;
}

Options with_script(Options options, const std::string& name, const std::string& steps) {
  options.job.script = name;
  options.job.script_text = opening(options) + steps;
  return options;
}

/// Reports on standard error, since the output has the file.
Json verified(const Options& options, const engine::Outcome& outcome) {
  Json reports = Json::array();
  const auto add = [&](const runner::Subject& subject, const std::string& what,
                       const std::vector<runner::Machine>& machines) {
    reports.push_back({{"target", subject.target->label()}, {"machines", to_json(machines)}});
    if (options.json) return;
    fmt::print(stderr, "{}: both versions {}; the new one ran {}\n", options.kernel, what,
               runner::describe(machines));
  };
  for (const runner::Subject& subject : make_subjects(options, outcome)) {
    if (!subject.drivers.empty()) {
      add(subject, "make the driver print the same", runner::verify_with_driver(subject).machines);
      continue;
    }
    for (const runner::Verified& report : runner::verify(subject))
      add(subject, fmt::format("agree on {} inputs", report.inputs), report.machines);
  }
  return reports;
}

bool holds(const SourceRange& outer, const SourceRange& inner) {
  return outer.begin <= inner.begin && inner.begin < outer.end;
}

/// A result that still has some of its intrinsics is no port.
void require_read(const ir::Function& function) {
  if (!function.obstacle) return;
  const auto vectors_of = [](const ir::Kernel& region) { return ir::premises_of(region).vectors; };
  const auto some = std::ranges::find_if(
      function.regions, [&](const ir::Kernel& region) { return vectors_of(region) != nullptr; });
  if (some == function.regions.end())
    throw Failure(function.unread.empty() ? *function.obstacle : function.unread[0].obstacles[0]);
  for (const SourceRange& use : vectors_of(*some)->in_function) {
    const auto has_it = [&](const ir::Kernel& region) { return holds(region.source->extent, use); };
    if (std::ranges::any_of(function.regions, has_it)) continue;
    Diagnostic refusal = *function.obstacle;
    for (const ir::UnreadLoop& loop : function.unread) {
      if (holds(loop.where, use)) refusal = loop.obstacles[0];
    }
    refusal.notes.push_back({"so this vector code would stay", use});
    throw Failure(refusal);
  }
}

/// An `#if` around the code is not edited, and may well hide it from the new machine.
void warn_of_conditions(const Options& options, const engine::Outcome& outcome) {
  for (const ir::Kernel& region : outcome.runs.front().functions.front().regions) {
    if (options.json || !ir::premises_of(region).vectors) continue;
    for (const std::string& condition : backends::conditions_around(region.source->extent)) {
      if (condition.starts_with("!defined(")) continue;
      fmt::print(stderr, "warning: the new code is still under '#if {}'\n", condition);
    }
  }
}

engine::Outcome run(const Options& options) {
  engine::Outcome outcome = engine::run(options.job);
  require_read(outcome.runs.front().functions.front());
  warn_of_conditions(options, outcome);
  return outcome;
}

Json checked(const Options& options, const engine::Outcome& outcome) {
  Json data = Json::object();
  if (options.verifies || !options.drivers.empty()) data["verified"] = verified(options, outcome);
  return data;
}

}  // namespace

void port(const Options& given) {
  const Options options = with_script(given, "<port>", "k:retarget()\n");
  require_distinct_files(options, "--trace");
  const engine::Outcome outcome = run(options);
  const std::string text = outcome.text(
      {.placement = options.beside ? backends::Placement::Beside : backends::Placement::Instead});
  deliver(options, outcome, {text, outcome.trace(), "", checked(options, outcome)});
}

void lift(const Options& given) {
  const Options options = with_script(
      given, "<lift>", "return require(\"loopwright.retarget\").schedule(k, k:lift())\n");
  require_distinct_files(options, "--schedule");
  const engine::Outcome outcome = run(options);
  std::vector<std::string> unchecked;
  Delivery result{outcome.text({.placement = backends::Placement::Plain, .unchecked = &unchecked}),
                  opening(options) + outcome.runs.front().result, "", checked(options, outcome)};
  result.data["schedule"] = result.script;
  result.data["requires"] = unchecked;
  if (options.trace.empty()) {
    const bool prints_file = options.output.empty() && !options.in_place && !options.diff;
    // As a comment, it leaves what is printed a file that compiles.
    for (const std::string_view line : backends::lines_of(result.script))
      result.note += fmt::format("{}{}\n", prints_file ? "// " : "", line);
    if (prints_file) result.note.insert(0, "\n// The schedule:\n");
    if (options.diff) fmt::print(stderr, "{}", std::exchange(result.note, ""));
  }
  deliver(options, outcome, result);
  if (!unchecked.empty() && !options.json) {
    fmt::print(stderr, "warning: the plain '{}' equals the original only with {}\n", options.kernel,
               fmt::join(unchecked, ", "));
  }
}

}  // namespace lw::cli
