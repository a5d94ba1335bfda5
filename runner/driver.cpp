#include "runner/driver.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <sstream>

#include "runner/entry.h"
#include "runner/programs.h"
#include "runner/source_machine.h"
#include "runner/worker_text.h"
#include "support/diagnostic.h"
#include "support/files.h"

namespace lw::runner {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kProbeLine = "loopwright: ";
constexpr int kRounds = 5;
constexpr double kSecondsPerVersion = 4;
constexpr const char* kDeclaration =
    "#ifdef __cplusplus\nextern \"C\"\n#endif\nvoid lw_fast_path(int);\n";

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing);
}

/// Where the driver's `#include` lines are looked up.
std::vector<fs::path> include_folders(const Subject& subject, const fs::path& driver) {
  std::vector<fs::path> folders = {driver.parent_path(),
                                   fs::path(subject.original->path).parent_path()};
  const Words& flags = subject.user_flags;
  for (std::size_t f = 0; f < flags.size(); ++f) {
    for (const std::string_view option : {"-I", "-iquote", "-isystem"}) {
      if (!flags[f].starts_with(option)) continue;
      folders.emplace_back(flags[f] == option && f + 1 < flags.size()
                               ? flags[f + 1]
                               : flags[f].substr(option.size()));
    }
  }
  return folders;
}

/// The driver's text with `version` included in the place of the subject's file, if it includes
/// that.
std::optional<std::string> redirected(const Subject& subject, const std::string& driver,
                                      const std::string& version) {
  const std::vector<fs::path> folders = include_folders(subject, driver);
  std::istringstream lines(read_file(driver)->text);
  std::string text;
  bool includes_it = false;
  for (std::string line; std::getline(lines, line); text += line + '\n') {
    const std::size_t open = line.find_first_of("\"<");
    if (open == std::string::npos ||
        replace_all(replace_all(line.substr(0, open), " ", ""), "\t", "") != "#include") {
      continue;
    }
    const std::size_t close = std::min(line.find_first_of("\">", open + 1), line.size() - 1);
    const auto found = std::ranges::find_if(folders, [&](const fs::path& folder) {
      std::error_code ignored;
      return fs::is_regular_file(folder / line.substr(open + 1, close - open - 1), ignored);
    });
    if (found == folders.end() ||
        !is_same_file(*found / line.substr(open + 1, close - open - 1), subject.original->path)) {
      continue;
    }
    line.replace(open, close + 1 - open, '"' + version + '"');
    includes_it = true;
  }
  return includes_it ? std::optional(located(text, driver)) : std::nullopt;
}

/// The scheduled text with each region's probes numbered, and how many regions there are. A region
/// has a probe in its version for each vector length.
std::pair<std::string, std::size_t> with_numbered_probes(std::string text) {
  std::size_t count = 0;
  std::size_t current = 0;
  for (std::size_t at = 0; (at = text.find(kFastPathProbe, at)) != std::string::npos;) {
    const std::size_t region = text.rfind("// loopwright: begin", at);
    if (std::exchange(current, region) != region || count == 0) ++count;
    text.replace(at, kFastPathProbe.size(), fmt::format("lw_fast_path({});", count - 1));
  }
  return {std::move(text), count};
}

struct Run {
  Exit exit;
  std::string output;

  bool says(std::string_view what) const {
    return exit.log.find(fmt::format("{}{}", kProbeLine, what)) != std::string::npos;
  }

  Words complaints() const {
    std::string own;
    std::istringstream lines(exit.log);
    for (std::string line; std::getline(lines, line);) {
      if (!line.empty() && !line.starts_with(kProbeLine)) own += line + '\n';
    }
    return joined({gist(own),
                   {exit.timed_out     ? "it does not finish"
                    : exit.signal != 0 ? ::strsignal(exit.signal)
                                       : fmt::format("it exits with {}", exit.code)}});
  }
};

enum class Versions : std::uint8_t { Both, Original, Scheduled };

class Harness {
 public:
  Harness(const Subject& subject, Purpose purpose, Versions versions = Versions::Both)
      : subject_(subject), purpose_(purpose), toolchain_(toolchain_for(subject, purpose)) {
    for (const std::string& driver : subject.drivers) read_file(driver);
    if (versions == Versions::Both) source_ = on_source_machine(subject);
    if (source_)
      of_source_ = std::make_unique<const Harness>(*source_, purpose, Versions::Original);
    const bool is_only_original = versions == Versions::Original;
    const bool is_only_scheduled = source_ || versions == Versions::Scheduled;
    const auto [scheduled, probes] = with_numbered_probes(subject.scheduled);
    regions_ = probes;
    Words objects = toolchain_.library_objects(workspace_);
    objects.push_back(toolchain_.compile(
        workspace_, "probe", workspace_.write("probe.c", driver_probe_text()), {"-O1"}));
    std::vector<Build> builds = {
        version("original", located(subject.original->text, subject.original->path),
                is_only_original ? subject.output_flags : Words{}),
        version("scheduled", kDeclaration + located(scheduled, kOutputName), subject.output_flags)};
    for (const std::string& driver : subject.drivers) {
      if (driver == holder_) continue;
      objects.push_back(toolchain_.compile(workspace_, fmt::format("driver{}", objects.size()),
                                           driver, flags(driver)));
    }
    if (is_only_original || is_only_scheduled)
      builds.erase(builds.begin() + (is_only_scheduled ? 0 : 1));
    for (Build& build : builds) build.objects = objects;
    const std::vector<Exit> exits = toolchain_.build(workspace_, builds);
    if (!is_only_scheduled && !exits[0].succeeded()) {
      throw Failure(
          {.problem = Problem::BadInput,
           .message = fmt::format("'{}' cannot build the driver with '{}'", toolchain_.compiler(),
                                  subject.original->path),
           .details = gist(exits[0].log),
           .help = "a driver has main(), and either includes the file or declares what it calls"});
    }
    require_built(exits.back(), is_only_scheduled ? Problem::Unsupported : Problem::Internal,
                  fmt::format("'{}' cannot compile the output", toolchain_.compiler()));
  }

  const Toolchain& toolchain() const { return toolchain_; }
  std::string program(const std::string& version) const { return workspace_.path(version); }

  Run run(const std::string& version, const Machine& machine, std::optional<int> threads) const {
    const Exit exit =
        Child(workspace_, "run",
              {.words = joined(
                   {machine.launcher,
                    {workspace_.path(version + (version == "original" ? "" : machine.suffix))}}),
               .environment =
                   purpose_ == Purpose::Checking ? test_environment(threads, true) : Words{},
               .limit = std::chrono::minutes(30),
               .output = "output"})
            .wait();
    require_stand_ins(exit.log);
    return {exit, workspace_.read("output")};
  }

  Run run_original(const Machine& machine) const {
    if (of_source_) return of_source_->run_original(of_source_->toolchain().machines(1).front());
    Run original = run("original", machine, 1);
    if (original.exit.succeeded()) return original;
    throw Failure({.problem = original.says("started") ? Problem::BadInput : Problem::Unsupported,
                   .message = "the driver fails with the original code " + describe({machine}),
                   .details = original.complaints()});
  }

  /// The first region whose new code did not run.
  std::optional<std::size_t> idle_region(const Run& run) const {
    for (std::size_t region = 0; region < regions_; ++region) {
      if (!run.says(fmt::format("region {} ran", region))) return region;
    }
    return std::nullopt;
  }

  /// Null unless each changed kernel has exactly one region.
  const ir::Kernel* kernel_of(std::size_t region) const {
    std::multimap<std::size_t, const ir::Kernel*> changed;
    for (const KernelPair& kernel : subject_.kernels) {
      if (kernel.before.body != kernel.after.body)
        changed.emplace(kernel.after.where.begin, &kernel.after);
    }
    return changed.size() == regions_
               ? std::next(changed.begin(), static_cast<std::ptrdiff_t>(region))->second
               : nullptr;
  }

 private:
  Words flags(const std::string& file) const {
    const fs::path folder = fs::absolute(subject_.drivers.front()).parent_path();
    return joined(
        {{"-iquote", folder}, flags_for(subject_, toolchain_, purpose_, file.ends_with(".c"))});
  }

  /// Its source is the file itself, or the driver that includes it.
  Build version(const std::string& name, const std::string& text, const Words& extra_flags) {
    const auto ending = [&](bool in_c) {
      return name == "scheduled" && uses_gpu(subject_) ? ".cu" : in_c ? ".c" : ".cpp";
    };
    const std::string file = workspace_.write(name + ending(is_c(subject_)), text);
    for (const std::string& driver : subject_.drivers) {
      std::string source = file;
      if (!is_same_file(driver, subject_.original->path)) {
        const std::optional<std::string> including = redirected(subject_, driver, file);
        if (!including) continue;
        source = workspace_.write(name + "_driver" + ending(driver.ends_with(".c")), *including);
      }
      holder_ = driver;
      return {name, source, joined({flags(source), extra_flags})};
    }
    return {name, file, joined({flags(file), extra_flags, {"-Dmain=lw_users_main"}})};
  }

  const Subject& subject_;
  Purpose purpose_;
  Toolchain toolchain_;
  Workspace workspace_;
  std::optional<Subject> source_;  ///< If the original needs a machine of its own.
  std::unique_ptr<const Harness> of_source_;
  std::size_t regions_ = 0;
  std::string holder_;  ///< The driver that is compiled with the file, if one is.
};

Words first_difference(const std::string& original, const std::string& scheduled) {
  constexpr std::size_t kContext = 60;
  const auto at =
      static_cast<std::size_t>(std::ranges::mismatch(original, scheduled).in1 - original.begin());
  const std::string_view before = std::string_view(original).substr(0, at);
  const std::size_t start = std::max(before.rfind('\n') + 1, at - std::min(at, kContext));
  const auto excerpt = [&](const std::string& text) {
    const std::string part =
        text.substr(start, std::min(text.find('\n', at), at + kContext) - start);
    return start == text.size() ? "(nothing)" : part;
  };
  return {fmt::format("in line {}:", std::ranges::count(before, '\n') + 1),
          "original:  " + excerpt(original), "scheduled: " + excerpt(scheduled)};
}

void require_same(const Subject& subject, const Harness& harness, const Run& original,
                  const Run& scheduled, const Machine& machine) {
  Diagnostic mismatch{.problem = Problem::Unsafe,
                      .where = subject.kernels.front().before.where,
                      .rule = "mismatch"};
  if (!scheduled.exit.succeeded()) {
    mismatch.message = "the driver fails with the scheduled code " + describe({machine});
    mismatch.details = scheduled.complaints();
    throw Failure(std::move(mismatch));
  }
  if (scheduled.output == original.output) return;
  if (const Run again = harness.run_original(machine); again.output != original.output) {
    throw Failure(
        {.problem = Problem::BadInput,
         .message = "the driver prints something else each time, even with the original code",
         .details = {first_difference(original.output, again.output).front()},
         .help = "seed its random numbers, and print times and addresses to standard error"});
  }
  mismatch.message =
      "the driver prints something else with the scheduled code " + describe({machine});
  mismatch.details = first_difference(original.output, scheduled.output);
  if (std::ranges::any_of(subject.kernels,
                          [](const KernelPair& k) { return !k.after.allowed.empty(); }))
    mismatch.help =
        "opt-ins may change rounding: use whole numbers, or print only the digits that must agree";
  throw Failure(std::move(mismatch));
}

void require_new_code_ran(const Harness& harness, const Run& scheduled) {
  const std::optional<std::size_t> idle = harness.idle_region(scheduled);
  if (!idle) return;
  const ir::Kernel* kernel = harness.kernel_of(*idle);
  throw Failure({.problem = Problem::Unsafe,
                 .message = fmt::format("the fast path of {} never ran, so it is not verified",
                                        kernel != nullptr ? "'" + kernel->name + "'"
                                                          : fmt::format("region {}", *idle + 1)),
                 .where = kernel != nullptr ? kernel->where : SourceRange{},
                 .rule = "unverified",
                 .help = "the driver must call it with arguments that pass its guards, and may "
                         "include the file only directly"});
}

double seconds_of(const Run& run) {
  const std::optional<double> seconds = read_driver_report(run.exit.log).seconds;
  if (!seconds)
    fail(Problem::BadInput, "the driver must end by returning from main() or calling exit()");
  return *seconds;
}

}  // namespace

DriverReport read_driver_report(const std::string& log) {
  const Run run{{.log = log}};
  DriverReport report{run.says("started"), run.says("region ")};
  const std::string lead = fmt::format("{}nanoseconds ", kProbeLine);
  if (const std::size_t at = log.rfind(lead); at != std::string::npos)
    report.seconds = std::max(std::strtod(&log[at + lead.size()], nullptr), 1.0) * 1e-9;
  return report;
}

void build_driven_program(const Subject& subject, const std::string& path) {
  const Harness harness(subject, Purpose::Timing, Versions::Scheduled);
  fs::copy_file(harness.program("scheduled"), path, fs::copy_options::overwrite_existing);
}

Driven verify_with_driver(const Subject& subject) {
  const Harness harness(subject, Purpose::Checking);
  const std::vector<Machine> machines = harness.toolchain().machines(kVerifiedLengths);
  const Run original = harness.run_original(machines.front());
  if (original.output.empty()) {
    throw Failure({.problem = Problem::BadInput,
                   .message = "the driver prints nothing, so there is nothing to compare",
                   .help = "print the results, or a checksum of their bits, to standard output"});
  }
  Driven report{.compiler = harness.toolchain().compiler(),
                .has_address_sanitizer = harness.toolchain().is_native(),
                .output_bytes = original.output.size()};
  for (const Machine& machine : machines) {
    const Run scheduled = harness.run("scheduled", machine, kVerifiedThreads);
    if (machine.is_optional && !scheduled.says("started")) continue;
    require_same(subject, harness, original, scheduled, machine);
    require_new_code_ran(harness, scheduled);
    report.machines.push_back(machine);
  }
  return report;
}

DrivenTimes bench_with_driver(const Subject& subject) {
  const Harness harness(subject, Purpose::Timing);
  const Machine machine = harness.toolchain().machines(1).front();
  DrivenTimes times{harness.toolchain().compiler(), {machine}, HUGE_VAL, HUGE_VAL};
  for (int round = 0; round < kRounds; ++round) {
    if (round > 0 &&
        round * std::max(times.original_seconds, times.scheduled_seconds) > kSecondsPerVersion)
      break;
    const Run original = harness.run_original(machine);
    const Run scheduled = harness.run("scheduled", machine, std::nullopt);
    if (!scheduled.exit.succeeded()) require_same(subject, harness, original, scheduled, machine);
    times.original_seconds = std::min(times.original_seconds, seconds_of(original));
    times.scheduled_seconds = std::min(times.scheduled_seconds, seconds_of(scheduled));
    times.took_fast_path = !harness.idle_region(scheduled);
  }
  return times;
}

}  // namespace lw::runner
