#include "runner/bench.h"

#include <fmt/format.h>

#include <cmath>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/profile.h"
#include "cli/subject.h"
#include "runner/driver.h"

namespace lw::cli {
namespace {

double speedup(const runner::Timed& report) {
  return report.original.seconds / report.scheduled.seconds;
}

std::string built_by(const std::string& compiler, const runner::Machine& machine) {
  return fmt::format(
      "built by {} -O3{}", compiler,
      machine.launcher.empty() ? " -march=native" : ", run " + runner::describe({machine}));
}

std::string duration(double amount) {
  std::string_view unit = "s";
  for (const std::string_view smaller : {"ms", "us", "ns"}) {
    if (amount >= 1) break;
    amount *= 1000;
    unit = smaller;
  }
  return fmt::format("{:7.2f} {:<2}", amount, unit);
}

std::string as_text(const runner::Timing& timing) {
  return fmt::format("{} on {} thread{}", duration(timing.seconds), timing.threads,
                     timing.threads == 1 ? "" : "s");
}

std::string as_text(const runner::Timed& report) {
  std::vector<std::string> arguments;
  arguments.reserve(report.arguments.size());
  for (const auto& [name, value] : report.arguments) {
    arguments.push_back(fmt::format("{} = {}", name, value));
  }
  if (report.host_entry_seconds) {
    const bool has_original = report.original.seconds > 0;
    return fmt::format(
        "{}({}), built by nvcc -O3, run {}\n"
        "  original     {}\n"
        "  device entry {}\n"
        "  host entry   {} with its copies\n{}",
        report.kernel, fmt::join(arguments, ", "), runner::describe({report.machine}),
        has_original ? duration(report.original.seconds) : "would take too long",
        duration(report.scheduled.seconds), duration(*report.host_entry_seconds),
        has_original ? fmt::format("  speed-up     {:7.2f} x on the device\n", speedup(report))
                     : "");
  }
  return fmt::format(
      "{}({}), {}\n"
      "  original  {}\n"
      "  scheduled {}\n"
      "  speed-up  {:7.2f} x{}\n",
      report.kernel, fmt::join(arguments, ", "), built_by(report.compiler, report.machine),
      as_text(report.original), as_text(report.scheduled), speedup(report),
      report.took_fast_path ? "" : " (the scheduled version ran the original code)");
}

Json as_json(const runner::Timing& timing) {
  return {{"seconds", timing.seconds}, {"threads", timing.threads}};
}

Json as_json(const runner::Timed& report) {
  Json arguments = Json::object();
  for (const auto& [name, value] : report.arguments) {
    const bool is_whole = value == std::trunc(value) && std::abs(value) <= 0x1p53;
    arguments[name] = is_whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
  }
  Json data = {{"name", report.kernel},
               {"compiler", report.compiler},
               {"arguments", arguments},
               {"original", as_json(report.original)},
               {"scheduled", as_json(report.scheduled)},
               {"speedup", speedup(report)},
               {"fast_path", report.took_fast_path}};
  if (report.host_entry_seconds) data["host_entry"] = {{"seconds", *report.host_entry_seconds}};
  if (report.original.seconds == 0) data["original"] = data["speedup"] = nullptr;
  return data;
}

void bench_with_driver(const Options& options, const runner::Subject& subject) {
  const runner::DrivenTimes times = runner::bench_with_driver(subject);
  const double ratio = times.original_seconds / times.scheduled_seconds;
  print_result(
      options,
      fmt::format("the whole of {}, {}\n  original  {}\n  scheduled {}\n  speed-up  {:7.2f} x{}\n",
                  subject.drivers.front(), built_by(times.compiler, times.machines.front()),
                  duration(times.original_seconds), duration(times.scheduled_seconds), ratio,
                  times.took_fast_path ? "" : " (some of the new code never ran)"),
      {{"driver", subject.drivers.front()},
       {"compiler", times.compiler},
       {"original", {{"seconds", times.original_seconds}}},
       {"scheduled", {{"seconds", times.scheduled_seconds}}},
       {"speedup", ratio},
       {"fast_path", times.took_fast_path}});
}

}  // namespace

void bench(const Options& options) {
  const std::vector<runner::Subject> subjects = make_subjects(options);
  const auto native =
      std::ranges::find_if(subjects, [](const auto& each) { return runs_here(*each.target); });
  const runner::Subject& subject = native != subjects.end() ? *native : subjects.front();
  if (!subject.drivers.empty()) return bench_with_driver(options, subject);
  std::string text;
  if (!options.export_folder.empty()) {
    Json data;
    export_folder(options, runner::export_bench(subject, options.sizes), text, data);
    return print_result(options, text, data);
  }
  Json kernels = Json::array();
  for (const runner::Timed& report : runner::bench(subject, options.sizes)) {
    text += as_text(report);
    kernels.push_back(as_json(report));
    if (options.profile) add_profile(subject, report, text, kernels.back());
  }
  print_result(options, text, {{"kernels", kernels}});
}

}  // namespace lw::cli
