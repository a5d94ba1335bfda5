#include "cli/apply.h"

#include <fmt/core.h>

#include <filesystem>

#include "cli/commands.h"
#include "cli/depfile.h"
#include "cli/diff.h"
#include "cli/output.h"
#include "cli/subject.h"
#include "ir/target.h"
#include "support/file_changes.h"
#include "support/files.h"
#include "support/read_log.h"

namespace lw::cli {
namespace {

namespace fs = std::filesystem;

bool is_same_file(const std::string& a, const std::string& b) {
  if (a.empty() || b.empty()) return false;
  std::error_code error;
  if (fs::exists(a, error)) return fs::is_regular_file(a, error) && fs::equivalent(a, b, error);
  const fs::path future = fs::weakly_canonical(fs::absolute(a), error);
  return !error && future == fs::weakly_canonical(fs::absolute(b), error);
}

/// Prints the difference first, if there is one.
void require_up_to_date(const Options& options, const std::string& text) {
  const std::string& path = options.check;
  const std::shared_ptr<const SourceFile> file = read_file(path);
  if (file->text == text) return;
  const std::string diff = unified_diff(path, file->text, text);
  print_result(options, diff, {{"diff", diff}});
  const std::size_t at = std::ranges::mismatch(file->text, text).in1 - file->text.begin();
  throw Failure(
      {.problem = Problem::Unsafe,
       .message = "this is not what the schedule produces",
       .where = {file, at, at},
       .rule = "stale",
       .help = fmt::format("run the same command with '-o {0}' for '--check {0}'", path)});
}

Json describe(const ir::Target& target) {
  return {{"folder", target.folder},
          {"architecture", target.architecture},
          {"compiler", target.compiler},
          {"sources", target.sources},
          {"runs_here", runs_here(target)}};
}

Json summary(const engine::Outcome& outcome, const std::string& text) {
  Json kernels = Json::array();
  for (const ir::Function& function : outcome.runs.front().functions)
    kernels.push_back(function.name);
  Json versions = Json::array();
  for (const backends::Version& version : outcome.versions)
    versions.push_back(
        {{"label", version.target->label()}, {"library", describe(*version.target)}});
  const ir::Target& first = *outcome.versions.front().target;
  return {{"kernels", kernels},
          {"target", first.name},
          {"changed", text != outcome.source->text},
          {"flags", backends::compiler_flags(outcome.versions)},
          {"library", describe(first)},
          {"versions", versions}};
}

}  // namespace

void require_distinct_files(const Options& options, std::string_view option) {
  const auto require_distinct = [](std::string_view name, const std::string& written,
                                   std::string_view role, const std::string& other) {
    if (!is_same_file(written, other)) return;
    fail(Problem::BadInput, fmt::format("{} would overwrite the {} '{}'", name, role, other));
  };
  require_distinct("-o", options.output, "script", options.job.script);
  require_distinct(option, options.trace, "script", options.job.script);
  require_distinct(option, options.trace, "source", options.job.source);
  require_distinct(option, options.trace, "output", options.output);
  require_distinct(option, options.trace, "output", options.check);
  require_distinct("--depfile", options.depfile, "script", options.job.script);
  require_distinct("--depfile", options.depfile, "source", options.job.source);
  require_distinct("--depfile", options.depfile, "output", options.output);
  require_distinct("--depfile", options.depfile, "trace", options.trace);
}

void require_own_file(const Options& options, std::string_view option, const std::string& path) {
  std::vector<const std::string*> others = {
      &options.job.source, &options.job.script, &options.output, &options.check,
      &options.trace,      &options.depfile,    &options.edited};
  for (const std::vector<std::string>* files : {&options.files, &options.drivers}) {
    for (const std::string& file : *files) others.push_back(&file);
  }
  std::vector<std::string> compared;
  for (const std::string& kernel : options.equiv.kernels)
    compared.push_back(kernel.substr(0, kernel.find(':')));
  for (const std::string& file : compared) others.push_back(&file);
  for (const std::string* other : others) {
    if (other != &path && is_same_file(path, *other))
      fail(Problem::BadInput, fmt::format("{} would overwrite '{}'", option, *other));
  }
}

void apply(const Options& options) {
  require_distinct_files(options, "--trace");
  const ReadLog log;
  const engine::Outcome outcome = engine::run(options.job);
  deliver(options, outcome,
          {.text = outcome.text(),
           .script = options.trace.empty() ? "" : outcome.trace(),
           .inputs = log.paths()});
}

void deliver(const Options& options, const engine::Outcome& outcome, const Delivery& delivery) {
  const std::string& text = delivery.text;
  if (!options.check.empty()) require_up_to_date(options, text);

  const std::string& destination = options.in_place ? options.job.source : options.output;
  const checker::Solver::Statistics proofs = outcome.solver->statistics();
  Json data = summary(outcome, text);
  data.update(delivery.data);
  std::string printed;
  if (options.diff) {
    data["diff"] = printed = unified_diff(options.job.source, outcome.source->text, text);
  } else if (!destination.empty()) {
    data["written"] = destination;
  } else if (options.check.empty()) {
    data["output"] = printed = text;
  }
  if (options.stats) {
    data["statistics"] = {{"steps", outcome.steps},
                          {"fast_path", proofs.fast_path},
                          {"cache_hits", proofs.cache_hits},
                          {"z3", proofs.z3}};
  }

  // The main file comes last, so that a build never takes it as newer than its depfile.
  FileChanges changes;
  if (!options.trace.empty()) changes.add(options.trace, delivery.script);
  if (!options.depfile.empty())
    changes.add(options.depfile, depfile_text(destination, delivery.inputs));
  if (!is_same_file(destination, options.job.source)) {
    if (!destination.empty()) changes.add(destination, text);
  } else if (text != outcome.source->text) {
    changes.add(destination, text, outcome.source->text);
  }
  // Printing can fail too, and cannot be undone.
  changes.commit([&] { print_result(options, printed + delivery.note, data); });
  if (options.stats && !options.json) {
    fmt::print(stderr, "steps: {}\nqueries: {} by the fast path, {} from the cache, {} by Z3\n",
               outcome.steps, proofs.fast_path, proofs.cache_hits, proofs.z3);
  }
}

}  // namespace lw::cli
