#include "runner/hwcheck/hwcheck.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/output.h"
#include "engine/home.h"
#include "ir/target.h"

namespace lw::cli {
namespace {

using runner::hwcheck::Entry;
using runner::hwcheck::Report;
using runner::hwcheck::Status;

constexpr std::size_t kMostNotes = 5;

std::size_t count(const Report& report, Status status) {
  return static_cast<std::size_t>(std::ranges::count(report.entries, status, &Entry::status));
}

/// One report, or one for each length if the target has several and the user named none.
std::vector<Report> check(const Options& options) {
  const std::string& name = options.job.target;
  const ir::Target target = engine::load_target(name);
  const runner::hwcheck::Options given{options.tools, options.only, options.effort,
                                       engine::base_features(target),
                                       !options.export_folder.empty()};
  if (given.exports && !target.gpu)
    fail(Problem::BadInput, "--export needs a target that is a GPU");
  std::vector<Report> reports = {runner::hwcheck::check_library(target, given)};
  if (name.find('@', name.rfind('/') + 1) != std::string::npos) return reports;
  for (const int bits : target.lengths) {
    if (bits == target.vector_bits) continue;
    reports.push_back(runner::hwcheck::check_library(
        engine::load_target(fmt::format("{}@{}", name, bits)), given));
  }
  return reports;
}

std::string as_text(const Report& report, bool is_quiet) {
  const std::string passed = "passed " + runner::describe(report.machines);
  std::string text;
  for (const Entry& entry : report.entries) {
    if (entry.status != Status::Passed) {
      text += fmt::format("{}: {}: {}\n", entry.name,
                          entry.status == Status::Failed ? "FAILED" : "not run", entry.reason);
      for (const std::string& line : entry.details) text += fmt::format("    {}\n", line);
    } else if (!is_quiet) {
      text += fmt::format("{}: {}{}\n", entry.name, passed,
                          entry.ulps > 0 ? fmt::format(", within {:.2f} ulp", entry.ulps) : "");
    }
  }
  const std::size_t passes = count(report, Status::Passed);
  return text +
         fmt::format("{}: {} {}, {} failed, {} not run; {} distinct intrinsics; built by {}\n",
                     report.target, passes, passes > 0 ? passed : "passed",
                     count(report, Status::Failed), count(report, Status::NotRun),
                     report.intrinsics.size(), report.compiler);
}

Json as_json(const Report& report) {
  Json instructions = Json::array();
  for (const Entry& entry : report.entries) {
    instructions.push_back({{"name", entry.name},
                            {"status", entry.status == Status::Passed   ? "passed"
                                       : entry.status == Status::Failed ? "failed"
                                                                        : "not-run"},
                            {"reason", entry.reason},
                            {"details", entry.details},
                            {"inputs", entry.inputs},
                            {"ulps", entry.ulps},
                            {"location", to_json(entry.where)}});
  }
  return {{"target", report.target},
          {"compiler", report.compiler},
          {"machines", to_json(report.machines)},
          {"passed", count(report, Status::Passed)},
          {"failed", count(report, Status::Failed)},
          {"not_run", count(report, Status::NotRun)},
          {"intrinsics", report.intrinsics},
          {"instructions", instructions}};
}

void require_success(const Options& options, const std::vector<Report>& reports) {
  Diagnostic failure{.problem = Problem::Unsafe, .rule = "mismatch"};
  std::set<std::string> failed;
  std::size_t passes = 0;
  for (const Report& report : reports) {
    passes += count(report, Status::Passed);
    for (const Entry& entry : report.entries) {
      if (entry.status == Status::Failed && failed.insert(entry.name).second &&
          failure.notes.size() < kMostNotes)
        failure.notes.push_back({fmt::format("'{}': {}", entry.name, entry.reason), entry.where});
    }
  }
  if (!failed.empty()) {
    failure.message =
        fmt::format("{} instruction{} failed", failed.size(), failed.size() == 1 ? "" : "s");
    throw Failure(std::move(failure));
  }
  if (passes > 0) return;
  fail(Problem::Unsupported, !reports.front().entries.empty() ? "no instruction could run"
                             : options.only.empty()
                                 ? "this target has no instructions"
                                 : fmt::format("no instruction's name matches '{}'", options.only));
}

}  // namespace

void hwcheck(const Options& options) {
  const std::vector<Report> reports = check(options);
  std::string text;
  Json runs = Json::array();
  for (const Report& report : reports) {
    if (options.json) {
      runs.push_back(as_json(report));
    } else {
      text += as_text(report, options.quiet);
    }
  }
  Json data = {{"runs", runs}};
  const Report& first = reports.front();
  if (!first.exported.empty() && count(first, Status::Failed) == 0)
    export_folder(options, first.exported, text, data);
  print_result(options, text, data);
  require_success(options, reports);
}

}  // namespace lw::cli
