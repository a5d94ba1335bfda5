#include "runner/gpu/timing.h"

#include <fmt/format.h>

#include <algorithm>

#include "runner/entry.h"
#include "runner/programs.h"
#include "runner/worker_text.h"
#include "support/diagnostic.h"

namespace lw::runner::gpu {
namespace {

/// A prime, so that rows differ.
constexpr std::int64_t kPatternElements = 1021;

std::string argument_text(const TimedCall& call, std::size_t p) {
  const ir::Symbol& parameter = *call.kernel->parameters[p];
  if (parameter.role != ir::Role::Array) {
    const std::int64_t bits = to_bits(as_scalar(call.arguments[p], parameter.type), parameter.type);
    return fmt::format("{{(long long){:#x}ULL}}", static_cast<std::uint64_t>(bits));
  }
  const std::int64_t width = ir::bytes(parameter.type);
  std::string pattern;
  for (std::int64_t e = 0; e < kPatternElements; ++e) {
    const std::int64_t bits = to_bits(call.contents[p].at(e), parameter.type);
    for (std::int64_t b = 0; b < width; ++b)
      pattern += fmt::format("\\x{:02x}", bits >> 8 * b & 0xFF);
  }
  return fmt::format("{{{}, true, {}, \"{}\", {}}}", -call.extents[p].first * width,
                     call.extents[p].size() * width, pattern, kPatternElements * width);
}

std::string label_of(const TimedCall& call) {
  return fmt::format("{}({})", call.kernel->name, describe(*call.kernel, call.arguments));
}

/// With any argument, the program times the original code.
std::string timing_program(const Subject& subject, const std::vector<TimedCall>& calls) {
  std::string body;
  for (const TimedCall& call : calls) {
    std::string arguments;
    for (std::size_t p = 0; p < call.arguments.size(); ++p)
      arguments += "\n      " + argument_text(call, p) + ",";
    body += fmt::format(
        "  {}lw_timer::measure(\"{}\", lw_count > 1, {{{}}},\n      {}, &{}, &{}, &{});\n",
        call.times_original ? "" : "if (lw_count == 1) ", label_of(call), arguments,
        call.kernel->result.has_value(), call.kernel->name, companion_of(*call.kernel, "_device"),
        companion_of(*call.kernel, "_used_gpu"));
  }
  return fmt::format(
      "#define main lw_users_main\n{}\n#undef main\n{}\nint main(int lw_count, char**) {{\n{}}}\n",
      located(subject.scheduled, subject.scheduled_path), located(timer_text(), "<timer>"), body);
}

}  // namespace

std::vector<Timed> time_calls(const Subject& subject, const std::vector<TimedCall>& calls) {
  const Toolchain toolchain = toolchain_for(subject, Purpose::Timing);
  const Machine machine = toolchain.machines(1).front();
  const Workspace workspace;
  const std::vector<Build> builds = {
      {"timed",
       workspace.write("timed.cu", timing_program(subject, calls)),
       joined({flags_for(subject, toolchain, Purpose::Timing, false), subject.output_flags}),
       {}}};
  require_built(toolchain.build(workspace, builds).front(), Problem::Internal,
                "nvcc cannot compile the output");
  std::string log;
  for (const bool is_original : {false, true}) {
    const Exit exit = Child(workspace, "run",
                            {.words = joined({machine.launcher,
                                              {workspace.path("timed" + machine.suffix)},
                                              is_original ? Words{"original"} : Words{}}),
                             .environment = is_original ? Words{"CUDA_VISIBLE_DEVICES="} : Words{},
                             .limit = std::chrono::minutes(30)})
                          .wait();
    require_built(exit, Problem::Unsafe, "the scheduled file fails " + describe({machine}));
    log += exit.log;
  }
  std::vector<Timed> reports;
  for (const TimedCall& call : calls) {
    const auto seconds = [&](std::string_view what) {
      const std::string lead = fmt::format("{}: {} ", label_of(call), what);
      const std::size_t at = log.find(lead);
      return at == std::string::npos ? 0 : std::strtod(&log[at + lead.size()], nullptr);
    };
    reports.push_back({.kernel = call.kernel->name,
                       .compiler = "nvcc",
                       .original = {seconds("original")},
                       .scheduled = {seconds("device entry")},
                       .took_fast_path = true,
                       .machine = machine,
                       .host_entry_seconds = seconds("host entry")});
  }
  return reports;
}

Folder export_calls(const Subject& subject, const std::vector<TimedCall>& calls) {
  Folder folder = {{"program.cu", timing_program(subject, calls)},
                   {"run", run_script("Times a scheduled file on a GPU.",
                                      joined({subject.user_flags, subject.output_flags}), "",
                                      "./program\nCUDA_VISIBLE_DEVICES= ./program original\n")}};
  add_headers(subject, folder);
  return folder;
}

}  // namespace lw::runner::gpu
