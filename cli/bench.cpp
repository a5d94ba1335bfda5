#include "runner/bench.h"

#include <fmt/format.h>

#include <cmath>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/subject.h"

namespace lw::cli {
namespace {

double speedup(const runner::Timed& report) {
  return report.original.seconds / report.scheduled.seconds;
}

std::string as_text(const runner::Timing& timing) {
  double amount = timing.seconds;
  std::string_view unit = "s";
  for (const std::string_view smaller : {"ms", "us", "ns"}) {
    if (amount >= 1) break;
    amount *= 1000;
    unit = smaller;
  }
  return fmt::format("{:7.2f} {:<2} on {} thread{}", amount, unit, timing.threads,
                     timing.threads == 1 ? "" : "s");
}

std::string as_text(const runner::Timed& report) {
  std::vector<std::string> arguments;
  arguments.reserve(report.arguments.size());
  for (const auto& [name, value] : report.arguments) {
    arguments.push_back(fmt::format("{} = {}", name, value));
  }
  return fmt::format(
      "{}({}), built by {} -O3 -march=native\n"
      "  original  {}\n"
      "  scheduled {}\n"
      "  speed-up  {:7.2f} x{}\n",
      report.kernel, fmt::join(arguments, ", "), report.compiler, as_text(report.original),
      as_text(report.scheduled), speedup(report),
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
  return {{"name", report.kernel},
          {"compiler", report.compiler},
          {"arguments", arguments},
          {"original", as_json(report.original)},
          {"scheduled", as_json(report.scheduled)},
          {"speedup", speedup(report)},
          {"fast_path", report.took_fast_path}};
}

}  // namespace

void bench(const Options& options) {
  std::string text;
  Json kernels = Json::array();
  for (const runner::Timed& report : runner::bench(make_subject(options.job), options.sizes)) {
    text += as_text(report);
    kernels.push_back(as_json(report));
  }
  print_result(options, text, {{"kernels", kernels}});
}

}  // namespace lw::cli
