#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <filesystem>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/subject.h"
#include "engine/auto.h"
#include "support/file_changes.h"
#include "support/files.h"
#include "tuner/plot.h"
#include "tuner/session.h"

namespace lw::cli {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const std::string& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

/// Before the search, so that no mistake in a path shows only after it.
void require_usable_paths(const Options& options) {
  std::vector<std::string> others = options.drivers;
  others.push_back(options.job.source);
  for (const std::string& path : {options.output, options.tuning.plot, options.tuning.records}) {
    if (path.empty()) continue;
    for (const std::string& other : others) {
      if (!other.empty() && resolved(path) == resolved(other))
        fail(Problem::BadInput, fmt::format("writing '{}' would overwrite '{}'", path, other));
    }
    const fs::path place =
        ::access(path.c_str(), F_OK) == 0 ? path : resolved(path).parent_path().string();
    std::error_code ignored;
    if (::access(place.c_str(), W_OK) != 0 || fs::is_directory(path, ignored))
      fail(Problem::BadInput, fmt::format("cannot write '{}'", path));
    // Only the output may replace the script.
    others.insert(others.end(), {path, options.job.script});
  }
}

std::string as_text(const tuner::Result& result, const Options& options) {
  std::string text = fmt::format("{}({})\n", options.kernel, result.arguments);
  const auto line = [&](std::string_view label, std::optional<double> seconds) {
    if (!seconds) return;
    text += fmt::format("  {:<14}{:>9}  {:6.2f} x\n", label, tuner::duration(*seconds),
                        *seconds / result.winner.seconds);
  };
  line("original", result.original_seconds);
  line("first options", result.first_seconds);
  text += fmt::format("  {:<14}{:>9}, and within {:.1f}% of that in most of {} timings\n", "tuned",
                      tuner::duration(result.winner.seconds), 100 * result.winner.spread,
                      tuner::kFinalRounds);
  if (const runner::Words flags = tuner::flags_in(result.winner.path); !flags.empty())
    text += fmt::format("  compile it with {}\n", fmt::join(flags, " "));
  if (!result.winner.took_fast_path) text += "  at these sizes it runs the original code\n";
  if (result.original_seconds && *result.original_seconds < result.winner.seconds)
    text += "  no candidate beats the original\n";
  const std::size_t count = result.measurements.size();
  return text + fmt::format("wrote {}, verified, after {} candidate{}{}\n", options.output, count,
                            count == 1 ? "" : "s",
                            result.is_exhaustive ? ": all that there are" : "");
}

Json as_json(const tuner::Result& result, const Options& options) {
  const auto or_null = [](std::optional<double> seconds) {
    return seconds ? Json(*seconds) : Json();
  };
  Json candidates = Json::array();
  for (const tuner::Measurement& each : result.measurements) {
    candidates.push_back({{"choices", tuner::choices_of(each.path)},
                          {"verdict", name(each.verdict)},
                          {"seconds", each.is_measured() ? Json(each.seconds) : Json()},
                          {"cost", each.cost},
                          {"proposer", each.proposer},
                          {"note", each.note}});
  }
  return {{"written", options.output},
          {"arguments", result.arguments},
          {"choices", tuner::choices_of(result.winner.path)},
          {"flags", tuner::flags_in(result.winner.path)},
          {"seconds", result.winner.seconds},
          {"spread", result.winner.spread},
          {"fast_path", result.winner.took_fast_path},
          {"first_seconds", or_null(result.first_seconds)},
          {"original_seconds", or_null(result.original_seconds)},
          {"resumed", result.resumed},
          {"exhaustive", result.is_exhaustive},
          {"candidates", candidates}};
}

}  // namespace

void tune(const Options& options) {
  require_usable_paths(options);
  tuner::Request request{options.job,     options.kernel, options.tools.compiler,
                         options.drivers, options.output, options.tuning};
  if (options.job.script.empty()) {
    request.job.script = options.output;
    request.job.script_text = engine::auto_schedule(
        options.job, {options.kernel, options.allowed, options.tuning.sizes.front(), true});
  } else {
    request.job.script_text = read_file(options.job.script)->text;
  }
  // The user may go on editing during a long run.
  std::optional<std::string> replaced;
  if (resolved(options.output) == resolved(options.job.script)) replaced = request.job.script_text;
  const tuner::Result result = tuner::tune(request, [&](const std::string& line) {
    if (!options.quiet || line.starts_with("warning")) fmt::print(stderr, "{}\n", line);
  });
  FileChanges changes;
  changes.add(options.output, result.script, replaced);
  if (!options.tuning.plot.empty())
    changes.add(options.tuning.plot, convergence_plot(options.kernel, result.measurements));
  changes.commit(
      [&] { print_result(options, as_text(result, options), as_json(result, options)); });
}

void tune_trial() {
  tuner::serve_trial([](const tuner::Order& order) {
    return make_subjects({.job = order.job, .tools = order.tools, .drivers = order.drivers});
  });
}

}  // namespace lw::cli
