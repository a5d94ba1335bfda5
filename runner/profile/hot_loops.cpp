// The output is compiled to assembly, its innermost loops are labelled, and a run is sampled.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "runner/entry.h"
#include "runner/profile/profile.h"
#include "runner/programs.h"
#include "runner/timed_call.h"
#include "runner/worker_text.h"

namespace lw::runner {
namespace {

constexpr std::size_t kMostLoops = 3;
constexpr double kLeastShare = 0.05;
constexpr int kIterations = 100;
constexpr double kLeastPressure = 10;

Words lines_of(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

bool is_instruction(const std::string& line) {
  return line.size() > 1 && line[0] == '\t' &&
         std::islower(static_cast<unsigned char>(line[1])) != 0;
}

/// From a label to the jump back to it.
struct Span {
  std::size_t first = 0;
  std::size_t last = 0;
};

std::vector<Span> innermost_loops(const Words& lines) {
  std::vector<Span> loops;
  std::map<std::string, std::size_t> labels;  // Those since the last loop or return.
  for (std::size_t l = 0; l < lines.size(); ++l) {
    const std::string& line = lines[l];
    if (line.starts_with(".L")) labels[line.substr(0, line.find(':'))] = l;
    if (line.starts_with("\tret") || line.starts_with("\t.size")) labels.clear();
    const std::size_t at = line.find(".L");
    if (!is_instruction(line) || at == std::string::npos) continue;
    const auto label = labels.find(line.substr(at, line.find_first_of(" \t", at) - at));
    if (label == labels.end()) continue;
    loops.push_back({label->second, l});
    labels.clear();
  }
  return loops;
}

/// With the table that sampler.c reads.
std::string with_table(Words lines, const std::vector<Span>& loops) {
  std::string table = "\t.data\n\t.balign 8\n\t.globl lw_loops\nlw_loops:\n";
  for (std::size_t n = 0; n < loops.size(); ++n) {
    lines[loops[n].first] += fmt::format("\n.Llw_start{}:", n);
    lines[loops[n].last] += fmt::format("\n.Llw_end{}:", n);
    table += fmt::format("\t.quad .Llw_start{0}, .Llw_end{0}\n", n);
  }
  return fmt::format("{}\n{}\t.quad 0\n", fmt::join(lines, "\n"), table);
}

void model(const Workspace& workspace, HotLoop& loop) {
  const Words names = {"llvm-mca-19", "llvm-mca"};
  const auto program = std::ranges::find_if(names, is_on_path);
  if (program == names.end()) return;
  workspace.write("loop.s", fmt::format("{}\n", fmt::join(loop.assembly, "\n")));
  Child(workspace, "mca",
        {.words = {*program, "-mcpu=native", fmt::format("-iterations={}", kIterations),
                   "-all-views=false", "-summary-view", "-bottleneck-analysis"},
         .input = "loop.s",
         .output = "report"})
      .wait();
  std::multimap<double, std::string, std::greater<>> causes;
  for (const std::string& line : lines_of(workspace.read("report"))) {
    if (line.starts_with("Total Cycles:"))
      loop.cycles = std::atof(&line[line.find(':') + 1]) / kIterations;
    // As in "  - ICXPort0  [ 96.23% ]" and "  - Register Dependencies [ 0.00% ]".
    const std::size_t bracket = line.find(" [ ");
    if (!line.starts_with("  - ") || bracket == std::string::npos) continue;
    const std::string cause = line.substr(4, line.find_last_not_of(' ', bracket) - 3);
    causes.emplace(std::atof(&line[bracket + 3]), cause);
  }
  for (const auto& [percent, cause] : causes) {
    if (percent >= kLeastPressure)
      loop.bottlenecks.push_back(fmt::format("{}: {:.0f}%", cause, percent));
  }
}

HotLoop describe_loop(const Words& lines, const Span& span) {
  HotLoop loop;
  for (std::size_t l = span.first; l <= span.last; ++l) {
    if (!is_instruction(lines[l])) continue;
    loop.assembly.push_back(replace_all(lines[l].substr(1), "\t", " "));
    const auto mentions = [&](const char* part) {
      return lines[l].find(part) != std::string::npos;
    };
    if (mentions("(%rsp") || mentions("[sp")) ++loop.stack_accesses;
  }
  return loop;
}

}  // namespace

std::vector<HotLoop> find_hot_loops(const Subject& subject, const GivenSizes& given) {
  const Workspace workspace;
  const Toolchain toolchain = toolchain_for(subject, Purpose::Timing);
  const auto build = [&](const Build& what) {
    require_built(toolchain.build(workspace, {&what, 1}).front(), Problem::Unsupported,
                  fmt::format("'{}' cannot build the output for sampling", toolchain.compiler()));
  };
  const Words flags = joined({flags_for(subject, toolchain, Purpose::Timing, is_c(subject)),
                              subject.output_flags,
                              {"-g0"}});
  build({"kernel.s",
         workspace.write(is_c(subject) ? "kernel.c" : "kernel.cpp", scheduled_program(subject)),
         joined({flags, {"-fno-lto", "-S"}})});
  const Words lines = lines_of(workspace.read("kernel.s"));
  const std::vector<Span> spans = innermost_loops(lines);

  Words objects = toolchain.library_objects(workspace);
  for (const auto& [name, text] :
       {std::pair("worker.c", worker_text()), {"sampler.c", sampler_text()}})
    objects.push_back(toolchain.compile(workspace, name, workspace.write(name, text), {"-O1"}));
  build({"sampled", workspace.write("labelled.s", with_table(lines, spans)), flags, objects});
  const TimedCall timed = timed_call(subject, given);
  workspace.write("request", encode(std::vector{&timed.request}));
  const Exit exit =
      Child(workspace, "run",
            {.words = {workspace.path("sampled"), "time"}, .input = "request", .output = "reply"})
          .wait();

  std::vector<double> samples(spans.size());
  double total = 0;
  for (const std::string& line : lines_of(exit.log)) {
    const std::size_t loop =
        line.starts_with("loop ") ? std::strtoul(&line[5], nullptr, 10) : SIZE_MAX;
    if (loop >= samples.size()) continue;
    ++samples[loop];
    ++total;
  }
  std::vector<HotLoop> loops;
  while (loops.size() < kMostLoops && total > 0) {
    const auto hottest = std::ranges::max_element(samples);
    if (*hottest < kLeastShare * total) break;
    HotLoop& loop = loops.emplace_back(describe_loop(lines, spans[hottest - samples.begin()]));
    loop.share = std::exchange(*hottest, 0) / total;
    model(workspace, loop);
  }
  return loops;
}

}  // namespace lw::runner
