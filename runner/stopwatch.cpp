#include "runner/stopwatch.h"

#include <fmt/core.h>

#include <cstring>
#include <fstream>

#include "runner/driver.h"
#include "runner/programs.h"
#include "runner/timed_call.h"
#include "runner/wire.h"

namespace lw::runner {
namespace {

/// worker.c describes the streams.
std::int64_t count_regions(const std::string& input) {
  std::array<std::int64_t, 2> head{};
  std::ifstream(input, std::ios::binary).read(reinterpret_cast<char*>(head.data()), sizeof head);
  return head[1];
}

Lap read_reply(const std::string& output, std::int64_t regions) {
  ReplyReader reader(output);
  reader.word();
  if (reader.ran_out()) return {.end = Lap::End::NeverStarted};
  for (std::int64_t r = 0; r < regions; ++r) reader.word();
  Lap lap{.took_fast_path = reader.word() != 0};
  const std::int64_t result = reader.word();
  const bool has_strayed = reader.word() != 0;
  lap.seconds = static_cast<double>(std::max<std::int64_t>(reader.word(), 1)) * 1e-12;
  const std::string_view threads = reader.take(sizeof(std::int64_t));
  if (reader.ran_out() || has_strayed) return {.end = Lap::End::Crashed};
  const auto arrays = static_cast<std::size_t>(threads.data() + threads.size() - output.data());
  lap.results = std::hash<std::string_view>()(std::string_view(output).substr(arrays)) ^
                static_cast<std::size_t>(result);
  return lap;
}

Lap read_report(const std::string& output, const std::string& log) {
  const DriverReport report = read_driver_report(log);
  if (!report.has_started) return {.end = Lap::End::NeverStarted};
  if (!report.seconds) return {.end = Lap::End::Crashed};
  return {.seconds = *report.seconds,
          .results = std::hash<std::string>()(output),
          .took_fast_path = report.took_fast_path};
}

std::string complaint_about(const Exit& exit) {
  if (exit.timed_out) return "it does not finish in time";
  if (exit.signal != 0) return ::strsignal(exit.signal);
  const Words lines = gist(exit.log);
  return fmt::format("it exits with {}{}", exit.code, lines.empty() ? "" : ": " + lines.back());
}

}  // namespace

void build_timed_program(const Subject& subject, const std::string& path) {
  if (!subject.drivers.empty()) return build_driven_program(subject, path);
  const Workspace workspace;
  std::filesystem::copy_file(build_scheduled_program(workspace, subject, Purpose::Timing), path,
                             std::filesystem::copy_options::overwrite_existing);
}

TimedInput timed_input(const Subject& subject, const GivenSizes& given) {
  const TimedCall call = timed_call(subject, given);
  return {describe(subject.kernels.front().before, call.arguments),
          encode(std::vector{&call.request})};
}

Lap time_program(const Words& launcher, const std::string& program, const std::string& input,
                 std::chrono::milliseconds limit) {
  const Workspace workspace;
  const Command command{
      .words = joined({launcher, {program}, input.empty() ? Words{} : Words{"time"}}),
      .limit = limit,
      .input = input,
      .output = "output"};
  const Exit exit = Child(workspace, "run", command).wait();
  const std::string output = workspace.read("output");
  Lap lap =
      input.empty() ? read_report(output, exit.log) : read_reply(output, count_regions(input));
  if (lap.end != Lap::End::NeverStarted && !exit.succeeded())
    lap.end = exit.timed_out ? Lap::End::TimedOut : Lap::End::Crashed;
  if (lap.end != Lap::End::Finished) lap.complaint = complaint_about(exit);
  return lap;
}

}  // namespace lw::runner
