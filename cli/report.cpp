#include "backends/cuda/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "cli/commands.h"
#include "cli/output.h"
#include "runner/gpu/compilers.h"

namespace lw::cli {
namespace {

using backends::cuda::AccessReport;
using backends::cuda::KernelReport;

constexpr double kSectorBytes = 32;

/// What ptxas says of a kernel. The sizes are in bytes, for each thread.
struct Allocation {
  int registers = 0;
  int stack = 0;
  int spill_stores = 0;
  int spill_loads = 0;
};

/// What ptxas prints for the file; nothing without nvcc.
std::optional<std::string> compile(const Options& options, const engine::Outcome& outcome,
                                   const std::string& text) {
  const runner::Words nvcc = runner::gpu::find_nvcc();
  if (nvcc.empty()) return std::nullopt;
  const runner::Workspace workspace;
  const runner::Words words = runner::joined(
      {nvcc,
       runner::gpu::nvcc_flags(runner::joined(
           {options.job.compiler_flags, backends::compiler_flags(outcome.versions)})),
       {"-I" + engine::include_folder(),
        "-I" + std::filesystem::absolute(options.job.source).parent_path().string(), "-cubin",
        "-Xptxas=-v", workspace.write("scheduled.cu", text), "-o",
        workspace.path("scheduled.cubin")}});
  const runner::Exit exit = runner::Child(workspace, "nvcc", {.words = words}).wait();
  if (exit.succeeded()) return exit.log;
  throw Failure({.problem = Problem::BadInput,
                 .message = "nvcc cannot compile the scheduled file",
                 .details = {exit.log}});
}

std::optional<Allocation> allocation_in(std::string_view log, const std::string& kernel) {
  // A mangled name has its length before it.
  const std::size_t start = log.find(std::to_string(kernel.size()) + kernel);
  if (start == std::string_view::npos) return std::nullopt;
  const auto number_before = [&](std::string_view words) {
    const std::size_t end = log.find(words, start);
    if (end == std::string_view::npos) return 0;
    const std::size_t begin = log.find_last_not_of("0123456789", end - 1) + 1;
    return begin < end ? std::stoi(std::string(log.substr(begin, end - begin))) : 0;
  };
  return Allocation{number_before(" registers"), number_before(" bytes stack frame"),
                    number_before(" bytes spill stores"), number_before(" bytes spill loads")};
}

std::string with_unit(double bytes) {
  std::string_view unit = "B";
  for (const std::string_view larger : {"KiB", "MiB", "GiB", "TiB"}) {
    if (bytes < 1024) break;
    bytes /= 1024;
    unit = larger;
  }
  return fmt::format("{:.4g} {}", std::round(bytes * 10) / 10, unit);
}

/// A whole number where one can hold it.
Json count(double value) { return value < 0x1p62 ? Json(std::llround(value)) : Json(value); }

struct Findings {
  const KernelReport& kernel;
  std::optional<Allocation> allocation;
  backends::cuda::Occupancy occupancy;

  double global_bytes(bool is_write) const {
    double sum = 0;
    for (const AccessReport& access : kernel.accesses)
      sum += access.is_write == is_write ? access.sectors * kSectorBytes : 0;
    return sum;
  }

  int worst_ways(bool only_in_main_loop) const {
    int worst = 1;
    for (const AccessReport& access : kernel.accesses) {
      if (access.is_in_main_loop || !only_in_main_loop) worst = std::max(worst, access.worst_ways);
    }
    return worst;
  }
};

std::string conflicts(int ways) { return ways > 1 ? fmt::format("{}-way", ways) : "none"; }

std::string as_text(const AccessReport& access) {
  std::string cost = "depends on data";
  if (access.has_addresses && access.is_shared) {
    cost = access.worst_ways > 1 ? conflicts(access.worst_ways) + " conflict" : "no conflict";
  } else if (access.has_addresses) {
    cost = fmt::format("{:.3g} sectors, {:.0f}% used", access.sectors / access.requests,
                       100 * access.bytes / (access.sectors * kSectorBytes));
  }
  const double bytes = access.is_shared ? access.bytes : access.sectors * kSectorBytes;
  return fmt::format("  {} {} {:<5} {:>10}  {:<23} {}{}\n", access.is_in_main_loop ? '*' : ' ',
                     access.is_shared ? "shared" : "global", access.is_write ? "write" : "read",
                     (access.is_sure ? "" : "?") + with_unit(bytes), cost, access.element,
                     access.instruction.empty() ? "" : " by " + access.instruction);
}

std::string as_text(const Findings& findings) {
  const auto& [kernel, allocation, occupancy] = findings;
  std::vector<std::string> sizes;
  for (const auto& [name, value] : kernel.sizes)
    sizes.push_back(fmt::format("{} = {}", name, value));
  std::string text =
      fmt::format("{}, in {}({})\n", kernel.name, kernel.function, fmt::join(sizes, ", "));
  const auto add = [&](std::string_view heading, const std::string& value) {
    text += fmt::format("  {:<15}{}\n", heading, value);
  };
  add("launches",
      kernel.launches == 0
          ? fmt::format("none at these sizes; blocks of {} threads", kernel.threads)
          : fmt::format("{:.0f}, with {:.0f} block{} of {} threads in all", kernel.launches,
                        kernel.blocks, kernel.blocks == 1 ? "" : "s", kernel.threads));
  add("shared memory", fmt::format("{} bytes for each block", kernel.shared_bytes));
  add("registers", !allocation ? "not known without nvcc"
                               : fmt::format("{} for each thread; {} bytes spilled, {} of stack",
                                             allocation->registers, allocation->spill_stores,
                                             allocation->stack));
  add("occupancy",
      fmt::format("{}{:.0f}%: {} block{} on each multiprocessor, limited by {}",
                  allocation ? "" : "at most ", 100 * occupancy.share, occupancy.blocks,
                  occupancy.blocks == 1 ? "" : "s", occupancy.limit));
  if (kernel.accesses.empty()) return text;
  add("global traffic", fmt::format("{} read, {} written", with_unit(findings.global_bytes(false)),
                                    with_unit(findings.global_bytes(true))));
  const std::string in_main_loop = fmt::format(
      "{} in the main loop '{}' (*), ", conflicts(findings.worst_ways(true)), kernel.main_loop);
  add("bank conflicts",
      fmt::format("{}{} in the whole kernel", kernel.main_loop.empty() ? "" : in_main_loop,
                  conflicts(findings.worst_ways(false))));
  for (const AccessReport& access : kernel.accesses) text += as_text(access);
  return text;
}

Json as_json(const AccessReport& access) {
  Json data = {{"memory", access.is_shared ? "shared" : "global"},
               {"kind", access.is_write ? "write" : "read"},
               {"element", access.element},
               {"instruction", access.instruction.empty() ? Json() : Json(access.instruction)},
               {"where", to_json(access.where)},
               {"in_main_loop", access.is_in_main_loop},
               {"count_depends_on_data", !access.is_sure},
               {"requests", count(access.requests)},
               {"bytes", count(access.bytes)}};
  const auto if_known = [&](auto value) { return access.has_addresses ? Json(value) : Json(); };
  if (access.is_shared) {
    data["conflict_ways"] = if_known(access.worst_ways);
    data["mean_conflict_ways"] = if_known(access.mean_ways);
  } else {
    data["sectors_per_request"] = if_known(access.sectors / access.requests);
  }
  return data;
}

Json as_json(const Findings& findings) {
  const auto& [kernel, allocation, occupancy] = findings;
  Json sizes = Json::object();
  for (const auto& [name, value] : kernel.sizes) sizes[name] = value;
  Json accesses = Json::array();
  for (const AccessReport& access : kernel.accesses) accesses.push_back(as_json(access));
  const auto allocated = [&](int Allocation::* field) {
    return findings.allocation ? Json((*findings.allocation).*field) : Json();
  };
  return {{"name", kernel.name},
          {"function", kernel.function},
          {"where", to_json(kernel.where)},
          {"sizes", sizes},
          {"launches", count(kernel.launches)},
          {"blocks", count(kernel.blocks)},
          {"threads", kernel.threads},
          {"shared_bytes", kernel.shared_bytes},
          {"registers", allocated(&Allocation::registers)},
          {"stack_bytes", allocated(&Allocation::stack)},
          {"spill_store_bytes", allocated(&Allocation::spill_stores)},
          {"spill_load_bytes", allocated(&Allocation::spill_loads)},
          {"occupancy",
           {{"blocks", occupancy.blocks}, {"share", occupancy.share}, {"limit", occupancy.limit}}},
          {"global_read_bytes", count(findings.global_bytes(false))},
          {"global_written_bytes", count(findings.global_bytes(true))},
          {"main_loop", kernel.main_loop.empty() ? Json() : Json(kernel.main_loop)},
          {"main_loop_conflict_ways", findings.worst_ways(true)},
          {"conflict_ways", findings.worst_ways(false)},
          {"accesses", accesses}};
}

}  // namespace

void report(const Options& options) {
  const engine::Outcome outcome = engine::run(options.job);
  const backends::Version& version = outcome.versions.front();
  const std::string printed = outcome.text();
  const std::vector<KernelReport> kernels =
      backends::cuda::report_kernels(version, printed, options.sizes, *outcome.solver);
  if (kernels.empty()) {
    throw Failure(
        {.problem = Problem::BadInput,
         .message = "the schedule launches no kernel on a GPU, so there is nothing to report",
         .help = "choose a GPU with -t, and bind a loop with k:distribute(loop, \"blocks\")"});
  }
  const std::optional<std::string> log = compile(options, outcome, printed);
  std::vector<std::string> texts;
  Json data = Json::array();
  for (const KernelReport& kernel : kernels) {
    const std::optional<Allocation> allocation =
        log ? allocation_in(*log, kernel.name) : std::nullopt;
    const Findings findings{kernel, allocation,
                            backends::cuda::occupancy(
                                *version.target->gpu, kernel,
                                allocation ? std::optional(allocation->registers) : std::nullopt)};
    texts.push_back(as_text(findings));
    data.push_back(as_json(findings));
  }
  print_result(options, fmt::format("{}", fmt::join(texts, "\n")),
               {{"target", version.target->label()}, {"kernels", data}});
}

}  // namespace lw::cli
