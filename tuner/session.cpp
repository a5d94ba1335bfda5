#include "tuner/session.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sched.h>
#include <unistd.h>

#include <fstream>

#include "engine/survey.h"
#include "engine/targets.h"
#include "rewrites/function_schedule.h"
#include "support/files.h"
#include "tuner/records.h"
#include "tuner/script.h"
#include "tuner/search.h"

namespace lw::tuner {
namespace {

/// More builds at once would leave the model too few turns to learn.
constexpr int kMostDefaultJobs = 16;
constexpr std::size_t kLeastDefaultMegabytes = 2048;
constexpr std::size_t kWarmStarts = 3;
/// So many crashes and errors before any success mean that something is wrong with them all.
constexpr std::ptrdiff_t kMostFailuresAtFirst = 12;
/// What verifying and building the original cost, in builds of a candidate.
constexpr double kBuildsAtTheEnd = 4;
/// A timing is stopped after these seconds, and this many times as long as the quickest.
constexpr double kPatienceSeconds = 5;
constexpr double kPatienceFactor = 10;

Settings with_defaults(Settings settings) {
  cpu_set_t cores{};
  ::sched_getaffinity(0, sizeof cores, &cores);
  if (settings.jobs == 0) settings.jobs = std::clamp(CPU_COUNT(&cores), 1, kMostDefaultJobs);
  const std::size_t megabytes = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE) >> 20;
  if (settings.memory == 0) settings.memory = std::max(megabytes / 2, kLeastDefaultMegabytes);
  if (settings.records.empty()) settings.records = default_records_path();
  return settings;
}

std::string describe_machine(const Settings& settings) {
  std::string text;
  for (const runner::Words& launcher : settings.launchers)
    text += fmt::format("{}\n", fmt::join(launcher, " "));
  for (const char* variable : {"CC", "CXX", "OMP_NUM_THREADS"}) {
    const char* value = std::getenv(variable);
    text += fmt::format("{}\n", value != nullptr ? value : "");
  }
  if (!settings.launchers.empty()) return text;
  cpu_set_t cores{};
  ::sched_getaffinity(0, sizeof cores, &cores);
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line) && !line.empty();) {
    if (line.starts_with("model") || line.starts_with("CPU part")) text += line;
  }
  return text + std::to_string(CPU_COUNT(&cores));
}

std::string digest_of_sources(const Request& request) {
  std::string digests;
  for (const std::string& path : runner::joined({{request.job.source}, request.drivers}))
    digests += digest(read_file(path)->text);
  return digests;
}

/// Only the decisions that differ from their first options.
std::string summary(const Path& path) {
  std::vector<std::string> parts;
  for (const Decision& decision : path) {
    if (decision.taken == decision.options.front()) continue;
    parts.push_back((is_about_flags(decision.name) ? "flags" : decision.name) + '=' +
                    decision.taken);
  }
  return fmt::format("{}", fmt::join(parts, " "));
}

class Session {
 public:
  Session(const Request& request, const ir::Function& function, Task task, const Say& say)
      : request_(request),
        settings_(request.settings),
        say_(say),
        task_(std::move(task)),
        search_(settings_.is_guided, settings_.seed),
        lab_({.job = request.job,
              .kernel = function.regions.front().name,
              .tools = {request.compiler},
              .drivers = request.drivers,
              .sizes = settings_.sizes,
              .limit = settings_.limit,
              .memory = settings_.memory},
             settings_, say),
        records_(settings_.records) {}

  Result run(const Choices& preferred) {
    begin();
    if (!preferred.empty()) search_.suggest({preferred, "script"});
    suggest_similar();
    while (seconds_left() > 0 && trials_left() > 0 && !is_hopeless()) {
      const std::size_t width = std::max(settings_.jobs, lab_.machines());
      const std::vector<Proposal> proposals = search_.propose(std::min(width, trials_left()));
      if (proposals.empty()) break;
      try_all(proposals);
    }
    return conclude();
  }

 private:
  const std::vector<Measurement>& measurements() const { return search_.measurements(); }

  double elapsed() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - request_.start).count();
  }

  /// Of the budget, less what the finals will take.
  double seconds_left() const {
    const double finals =
        kBuildsAtTheEnd * first_build_cost_ + kFinalRounds * (kFinalists + 1) * quickest_timing_;
    return settings_.budget - std::min(finals, settings_.budget / 2) - elapsed();
  }

  std::size_t trials_left() const {
    return settings_.trials == 0 ? SIZE_MAX : settings_.trials - (measurements().size() - resumed_);
  }

  bool is_hopeless() const {
    return ranked(measurements()).empty() &&
           std::count_if(measurements().begin() + static_cast<std::ptrdiff_t>(resumed_),
                         measurements().end(), [](const Measurement& each) {
                           return each.verdict != Verdict::Refused;
                         }) >= kMostFailuresAtFirst;
  }

  double timing_limit() const {
    return quickest_timing_ == 0 ? settings_.limit
                                 : kPatienceSeconds + kPatienceFactor * quickest_timing_;
  }

  /// The first options' output is part of the key, so a change in a header, a module or the tool
  /// that shows there starts a new task.
  void begin() {
    const Answer built = lab_.build({}, {}, settings_.limit);
    if (built.verdict != Verdict::Measured && built.error.problem == Problem::BadInput)
      throw Failure(built.error);
    if (built.path.empty() && built.verdict == Verdict::Measured)
      say_("warning: the script does not call 'choose', so there is nothing to vary");
    first_ = built.path;
    first_build_cost_ = built.cost;
    task_.key = digest(task_.key + built.code);
    std::vector<Measurement> earlier = records_.measurements(task_);
    // A run in which nothing worked says more about the machine than about the candidates.
    if (ranked(earlier).empty()) earlier.clear();
    for (Measurement& each : earlier) {
      const bool had_less_time =
          each.verdict == Verdict::TimedOut && each.code.empty() && each.cost < settings_.limit;
      if (!had_less_time) search_.record(std::move(each));
    }
    resumed_ = measurements().size();
    if (resumed_ > 0) say_(fmt::format("resuming after {} candidates", resumed_));
    if (std::ranges::count(measurements(), first_, &Measurement::path) == 0)
      time_all({{{}, "first"}}, {built});
  }

  void suggest_similar() {
    if (!settings_.is_guided) return;
    std::set<Choices> suggested = {choices_of(first_)};
    for (const Choices& foreign : records_.best_of_similar(task_)) {
      Choices choices = search_.space().adapt(foreign);
      if (suggested.size() <= kWarmStarts &&
          suggested.insert(choices_of(search_.space().follow(choices).path)).second)
        search_.suggest({std::move(choices), "similar"});
    }
  }

  /// Nothing is timed here while anything is built.
  void try_all(const std::vector<Proposal>& proposals) {
    std::vector<std::string> known;
    for (const Measurement& each : measurements()) known.push_back(each.code);
    std::vector<Answer> built(proposals.size());
    share_out(proposals.size(), settings_.jobs, [&](std::size_t p, std::size_t /*lane*/) {
      const double limit =
          std::min(settings_.limit, std::max(seconds_left(), 0.0) + first_build_cost_);
      built[p] = lab_.build(proposals[p].choices, known, limit);
      // The budget ended it, so it is left for another run.
      built[p].is_blameless = built[p].verdict == Verdict::TimedOut && limit < settings_.limit;
      return true;
    });
    require_same_files(built);
    time_all(proposals, built);
  }

  /// Or the records would blame the candidates for an edit. A script is deterministic, so one that
  /// stops where it went on before has met a change in a header or a module.
  void require_same_files(const std::vector<Answer>& built) const {
    const auto stopped = std::ranges::find_if(built, [&](const Answer& answer) {
      return answer.error.problem == Problem::BadInput && answer.code.empty() &&
             search_.space().continues(answer.path);
    });
    if (stopped == built.end() && digest_of_sources(request_) == sources_) return;
    throw Failure({.problem = Problem::BadInput,
                   .message = "a file has changed during the search",
                   .details = stopped == built.end() ? runner::Words{}
                                                     : runner::Words{stopped->error.message},
                   .help = "put it back, and the same command goes on from the records"});
  }

  void time_all(const std::vector<Proposal>& proposals, const std::vector<Answer>& built) {
    const auto measurement = [&](std::size_t p, const Answer& last) {
      if (!first_error_ && last.verdict != Verdict::Measured) first_error_ = last.error;
      return Measurement{built[p].path,        last.verdict,
                         last.seconds,         built[p].cost + (&last == &built[p] ? 0 : last.cost),
                         built[p].code,        last.error.message,
                         proposals[p].proposer};
    };
    std::vector<std::string> codes;
    for (std::size_t p = 0; p < built.size(); ++p) {
      const auto twin = std::ranges::find(measurements(), built[p].code, &Measurement::code);
      if (built[p].is_blameless) continue;
      if (built[p].verdict != Verdict::Measured) {
        keep(measurement(p, built[p]));
      } else if (twin != measurements().end()) {
        keep(measurement(p, {.verdict = twin->verdict,
                             .error = {.message = twin->note},
                             .seconds = twin->seconds}));
      } else if (std::ranges::count(codes, built[p].code) == 0) {
        codes.push_back(built[p].code);
      }
    }
    lab_.time(codes, timing_limit(), [&](std::size_t c, const Answer& timed) {
      if (timed.verdict == Verdict::Measured)
        quickest_timing_ =
            quickest_timing_ == 0 ? timed.cost : std::min(quickest_timing_, timed.cost);
      for (std::size_t p = 0; p < built.size(); ++p) {
        if (built[p].code == codes[c] && built[p].verdict == Verdict::Measured)
          keep(measurement(p, timed));
      }
    });
    const std::vector<const Measurement*> best = leaders(measurements(), kFinalists);
    for (const std::string& code : codes) {
      const bool is_first = code == measurements().front().code;
      if (!is_first && std::ranges::count(best, code, &Measurement::code) == 0)
        lab_.discard_program(code);
    }
  }

  void keep(const Measurement& measurement) {
    task_.sizes = lab_.arguments();
    records_.add(task_, measurement);
    search_.record(measurement);
    const std::vector<const Measurement*> best = ranked(measurements());
    say_(fmt::format(
        "{:4} {:5.0f} s {:>10}{} best {:>9}  {:<9}  {}{}", measurements().size(), elapsed(),
        measurement.is_measured() ? duration(measurement.seconds) : name(measurement.verdict),
        !best.empty() && best.front() == &measurements().back() ? '*' : ' ',
        best.empty() ? "none" : duration(best.front()->seconds), measurement.proposer,
        summary(measurement.path), measurement.is_measured() ? "" : ": " + measurement.note));
  }

  std::optional<double> time_original() {
    const Answer built = lab_.build_original(settings_.limit);
    if (built.verdict != Verdict::Measured) return std::nullopt;
    const Answer timed = lab_.time_again(built.code, kPatienceSeconds + quickest_timing_);
    return timed.verdict == Verdict::Measured ? std::optional(timed.seconds) : std::nullopt;
  }

  std::string script_for(const Finalist& winner) const {
    std::vector<std::string> comments = {fmt::format(
        "{} on {} with {}.", duration(winner.seconds), task_.target,
        request_.drivers.empty() ? lab_.arguments() : "the driver " + request_.drivers.front())};
    if (const runner::Words flags = flags_in(winner.path); !flags.empty())
      comments.push_back(fmt::format("Compile with: {}", fmt::join(flags, " ")));
    Path path = winner.path;
    std::erase_if(path, [](const Decision& each) { return is_about_flags(each.name); });
    return with_heading(request_.job.script_text, path, comments);
  }

  Result conclude() {
    if (ranked(measurements()).empty()) {
      Diagnostic error = first_error_.value_or(Diagnostic{.message = "nothing was tried"});
      error.details.push_back(
          fmt::format("in the first of {} candidates, of which none ran", measurements().size()));
      throw Failure(std::move(error));
    }
    say_("timing the fastest again");
    const std::vector<Finalist> finalists =
        hold_finals(lab_, measurements(), first_, settings_, say_);
    Result result{.arguments = lab_.arguments(),
                  .measurements = measurements(),
                  .resumed = resumed_,
                  .is_exhaustive = search_.space().is_exhausted()};
    const auto first = std::ranges::find(finalists, true, &Finalist::is_first);
    if (first != finalists.end()) result.first_seconds = first->seconds;

    Diagnostic error{.problem = Problem::Unsupported,
                     .message = "none of the fastest candidates could be timed again"};
    for (const Finalist& finalist : finalists) {
      say_("verifying " + (finalist.is_first ? "the first options" : summary(finalist.path)));
      result.script = script_for(result.winner = finalist);
      const Answer verified = lab_.verify(result.script, request_.output);
      if (verified.verdict == Verdict::Measured) {
        result.original_seconds = time_original();
        return result;
      }
      error = verified.error;
      if (error.problem != Problem::Unsafe) break;
      say_("warning: a finalist is dropped, since it fails verification:\n" + render(error));
    }
    throw Failure(std::move(error));
  }

  const Request& request_;
  const Settings& settings_;
  const Say& say_;
  const std::string sources_ = digest_of_sources(request_);
  Task task_;
  Search search_;
  Lab lab_;
  Records records_;

  Path first_;
  std::optional<Diagnostic> first_error_;
  std::size_t resumed_ = 0;
  double first_build_cost_ = 0;
  double quickest_timing_ = 0;  ///< The whole of one, with its process and its inputs.
};

/// Its key still lacks the first options' output.
Task task_for(const Request& request, const ir::Function& function) {
  const engine::Job& job = request.job;
  const engine::Targets targets = engine::load_targets(job.target);
  if (targets.are_several) fail(Problem::BadInput, "'tune' takes one target at a time");
  Task task{.kernel = function.name,
            .target = targets.versions.front()->label(),
            .traits = traits_of(function)};
  task.key = digest_of_sources(request);
  task.key += fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}", job.script_text, task.kernel,
                          task.target, job.compiler_flags, request.compiler, request.settings.sizes,
                          request.settings.flag_options, describe_machine(request.settings));
  return task;
}

}  // namespace

Result tune(Request request, const Say& say) {
  request.settings = with_defaults(std::move(request.settings));
  const ir::Function function = engine::survey(request.job, request.kernel).front();
  if (function.regions.empty()) throw Failure(rewrites::why_unread(function));
  const Parted parted = without_heading(request.job.script_text);
  request.job.script_text = without_preamble(parted.script);
  return Session(request, function, task_for(request, function), say).run(parted.preferred);
}

}  // namespace lw::tuner
