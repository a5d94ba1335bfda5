#include "backends/cuda/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "backends/cuda/program.h"
#include "backends/cuda/requests.h"
#include "backends/tokens.h"
#include "ir/interpret.h"
#include "ir/print.h"
#include "support/diagnostic.h"

namespace lw::backends::cuda {
namespace {

using namespace ir;

constexpr std::int64_t kDefaultSize = 1024;
constexpr std::int64_t kSectorBytes = 32;
constexpr std::int64_t kBanks = 32;
constexpr std::int64_t kWordBytes = 4;
constexpr std::int64_t kPhaseBytes = kBanks * kWordBytes;
constexpr std::int64_t kPieceBytes = 16;

std::int64_t floor_divided(Wide value, std::int64_t by) {
  return static_cast<std::int64_t>((value < 0 ? value - by + 1 : value) / by);
}

std::int64_t rounded_up(std::int64_t value, std::int64_t unit) {
  return (value + unit - 1) / unit * unit;
}

template <class Item>
std::vector<Item> distinct(std::vector<Item> items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
  return items;
}

/// How many stretches of `unit` bytes it touches, in an array that starts at a multiple of that.
double count_units(const Request& request, std::int64_t size, std::int64_t unit) {
  std::vector<std::int64_t> units;
  for (const Request::Element& element : request.elements) {
    units.push_back(request.has_addresses ? floor_divided(Wide{element.offset} * size, unit)
                                          : element.lane);
  }
  return static_cast<double>(distinct(std::move(units)).size());
}

/// The bytes of one row of a tile that go together. Where the instruction needs no more than 8-byte
/// alignment, four lanes take 8 bytes each; otherwise a row gives one 16-byte piece.
std::int64_t row_bytes_of(const Traffic& traffic) {
  const auto& [instruction, arguments] = *as<Call>(traffic.stmt);
  for (std::size_t i = 0; i < instruction->alignments.size(); ++i) {
    if (same(arguments[i], traffic.element) && instruction->alignments[i] == 8) return 32;
  }
  return kPieceBytes;
}

/// Shared memory serves 128 bytes at a time. Gives the number of that phase for each element.
std::vector<std::int64_t> phases_of(const Traffic& traffic, const Request& request) {
  const std::int64_t size = bytes(traffic.buffer()->type);
  std::vector<std::int64_t> phases;
  if (!traffic.is_tile()) {
    // An instruction moves all of a lane's elements at once.
    std::array<std::int64_t, kWarpThreads> counts{};
    for (const Request::Element& element : request.elements) ++counts[element.lane];
    const std::int64_t count = as<Call>(traffic.stmt) ? std::ranges::max(counts) : traffic.merged;
    const std::int64_t width = std::clamp(count * size, kWordBytes, kPieceBytes);
    for (const Request::Element& element : request.elements)
      phases.push_back(element.lane / (kPhaseBytes / width));
    return phases;
  }
  const auto [first, last] = std::ranges::minmax(request.elements, {}, &Request::Element::offset);
  const std::int64_t length = request.row_length;
  const bool is_one_row =
      traffic.buffer()->rank() < 2 || first.offset / length == last.offset / length;
  const std::int64_t row_bytes = row_bytes_of(traffic);
  for (const Request::Element& element : request.elements) {
    const std::int64_t offset = element.offset - first.offset;
    phases.push_back(is_one_row ? offset * size / kPhaseBytes
                                : offset / length / (kPhaseBytes / row_bytes) * length +
                                      offset % length * size / row_bytes);
  }
  return phases;
}

/// The most words that one phase needs from one bank. Buffers start at the first bank.
int conflict_ways(const Traffic& traffic, const Request& request) {
  const Symbol& buffer = *traffic.buffer();
  const std::int64_t size = bytes(buffer.type);
  const std::int64_t mask = std::max<std::int64_t>(buffer.memory->swizzle - kPieceBytes, 0);
  const std::vector<std::int64_t> phases = phases_of(traffic, request);
  std::vector<std::array<std::int64_t, 3>> words;
  for (std::size_t i = 0; i < phases.size(); ++i) {
    const std::int64_t offset = request.elements[i].offset * size;
    const std::int64_t address = offset ^ ((offset >> 3) & mask);
    for (std::int64_t word = address / kWordBytes; word * kWordBytes < address + size; ++word)
      words.push_back({phases[i], word % kBanks, word});
  }
  words = distinct(std::move(words));
  int worst = 1;
  int run = 1;
  for (std::size_t i = 1; i < words.size(); ++i) {
    run = words[i][0] == words[i - 1][0] && words[i][1] == words[i - 1][1] ? run + 1 : 1;
    worst = std::max(worst, run);
  }
  return worst;
}

/// Whether each lane takes one aligned run.
bool is_one_vector(const Request& request, std::int64_t count) {
  std::array<std::optional<std::int64_t>, kWarpThreads> next;
  return request.has_addresses && std::ranges::all_of(request.elements, [&](const auto& element) {
           const auto expected = std::exchange(next[element.lane], element.offset + 1);
           return expected ? *expected == element.offset : element.offset % count == 0;
         });
}

/// The compiler knows how shared buffers are aligned, and so moves neighbours in one instruction.
Traffic as_compiled(const Traffic& traffic, const Stmt& launch, const Substitution& sizes) {
  const Symbol& buffer = *traffic.buffer();
  if (!is_shared(buffer) || buffer.memory->swizzle != 0) return traffic;
  for (std::int64_t count = kPieceBytes / bytes(buffer.type); count > 1; count /= 2) {
    const std::optional<Traffic> wide = merged(traffic, count, launch);
    if (!wide) continue;
    bool is_vector = true;
    sample_requests(*wide, block_threads(launch_of(launch)), sizes, [&](const Request& request) {
      is_vector = is_vector && is_one_vector(request, count);
    });
    if (is_vector) return *wide;
  }
  return traffic;
}

AccessReport measure(const Traffic& traffic, std::int64_t threads, const Substitution& sizes) {
  const auto* call = as<Call>(traffic.stmt);
  AccessReport report{.element = to_string(traffic.element),
                      .instruction = call != nullptr ? call->instruction->name : "",
                      .where = traffic.stmt->origin.where,
                      .is_write = traffic.is_write,
                      .is_shared = is_shared(*traffic.buffer())};
  const std::int64_t size = bytes(traffic.buffer()->type);
  sample_requests(traffic, threads, sizes, [&](const Request& request) {
    report.has_addresses = report.has_addresses && request.has_addresses;
    report.is_sure = report.is_sure && request.is_sure;
    report.requests += request.weight;
    report.bytes += request.weight * static_cast<double>(size) * count_units(request, size, size);
    if (!report.is_shared) {
      report.sectors += request.weight * count_units(request, size, kSectorBytes);
    } else if (request.has_addresses) {
      const int ways = conflict_ways(traffic, request);
      report.worst_ways = std::max(report.worst_ways, ways);
      report.mean_ways += request.weight * ways;
    }
  });
  if (report.requests > 0) report.mean_ways /= report.requests;
  return report;
}

/// The outermost serial loop in the launch around it, preferring one whose length varies; or null.
const For* loop_around(const Traffic& traffic) {
  const For* fixed = nullptr;
  bool is_on_device = false;
  for (const Enclosure& enclosure : traffic.path) {
    const auto* loop = as<For>(enclosure.owner);
    is_on_device = is_on_device || team_of(enclosure.owner) != Team::None;
    if (loop == nullptr || loop->level != Level::Serial || !is_on_device) continue;
    if (!constant(loop->lower) || !constant(loop->upper)) return loop;
    if (fixed == nullptr) fixed = loop;
  }
  return fixed;
}

KernelReport report_launch(const Stmt& outermost, const Path& path, const Substitution& sizes) {
  const Launch launch = launch_of(outermost);
  Path grid = path;
  for (const Stmt& loop : launch.grid) grid.push_back({loop});
  KernelReport report{.where = outermost->origin.where,
                      .blocks = count_executions(grid, sizes),
                      .threads = block_threads(launch),
                      .shared_bytes = shared_layout(launch).bytes};
  if (report.blocks > 0) report.launches = count_executions(path, sizes);

  std::vector<const For*> loops;
  for (const Traffic& traffic : traffic_of(outermost, path)) {
    AccessReport access = measure(as_compiled(traffic, outermost, sizes), report.threads, sizes);
    if (access.requests == 0) continue;
    report.accesses.push_back(std::move(access));
    loops.push_back(loop_around(traffic));
  }
  const For* main_loop = nullptr;
  double most_bytes = 0;
  for (const For* loop : loops) {
    double moved = 0;
    for (std::size_t i = 0; i < loops.size(); ++i)
      moved += loops[i] == loop ? report.accesses[i].bytes : 0;
    if (loop == nullptr || moved <= most_bytes) continue;
    main_loop = loop;
    most_bytes = moved;
  }
  if (main_loop == nullptr) return report;
  report.main_loop = main_loop->counter->name;
  for (std::size_t i = 0; i < loops.size(); ++i)
    report.accesses[i].is_in_main_loop = loops[i] == main_loop;
  return report;
}

Substitution choose_sizes(const Kernel& kernel, const std::map<std::string, double>& given) {
  Substitution sizes;
  Valuation values;
  for (const Sym& parameter : kernel.parameters) {
    if (parameter->role != Role::Parameter || is_float(parameter->type)) continue;
    const double fallback =
        static_cast<double>(std::min<Wide>(kDefaultSize, highest(parameter->type)));
    const auto found = given.find(parameter->name);
    sizes.emplace_back(parameter,
                       number(parameter->type, found != given.end() ? found->second : fallback));
    values.emplace_back(parameter, literal(sizes.back().second));
  }
  for (const auto* facts : {&kernel.declared, &kernel.guarded}) {
    for (const Fact& fact : *facts) {
      const auto has_no_value = [](const Expr& part) { return is_float(part.type()); };
      if (!is_invariant(fact.condition) || contains(fact.condition, has_no_value)) continue;
      const std::optional<Scalar> holds = evaluate(fact.condition, values);
      if (holds && holds->integer != 0) continue;
      throw Failure(
          {.problem = Problem::BadInput,
           .message = fmt::format("the sizes do not satisfy '{}'", to_string(fact.condition)),
           .where = fact.where,
           .help = "choose others with --size NAME=NUMBER"});
    }
  }
  return sizes;
}

/// The `__global__` functions that were printed, in order.
std::vector<std::string> kernel_names_in(std::string_view text) {
  std::vector<std::string> names;
  bool is_in_heading = false;
  for (const Token& token : scan_code(text)) {
    if (is_in_heading && token.text.starts_with("lw_")) names.emplace_back(token.text);
    is_in_heading = token.text == "__global__" ||
                    (is_in_heading && token.text != "{" && !token.text.starts_with("lw_"));
  }
  return names;
}

}  // namespace

std::vector<KernelReport> report_kernels(const Version& version, std::string_view text,
                                         const std::map<std::string, double>& given,
                                         checker::Solver& solver) {
  std::vector<const Scheduled*> kernels;
  for (const Scheduled& kernel : version.kernels) {
    if (uses_gpu(kernel.after.body)) kernels.push_back(&kernel);
  }
  if (kernels.empty()) return {};
  std::ranges::sort(kernels, {}, [](const Scheduled* kernel) { return kernel->after.where.begin; });
  for (const auto& entry : given) {
    const auto has_it = [&](const Scheduled* kernel) {
      return std::ranges::any_of(kernel->after.parameters, [&](const Sym& parameter) {
        return parameter->name == entry.first && parameter->role == Role::Parameter;
      });
    };
    if (std::ranges::none_of(kernels, has_it))
      fail(Problem::BadInput, fmt::format("no kernel has a scalar parameter '{}'", entry.first));
  }

  const std::vector<std::string> names = kernel_names_in(text);
  std::vector<KernelReport> reports;
  for (const Scheduled* kernel : kernels) {
    const Substitution sizes = choose_sizes(kernel->after, given);
    const Program program = lower(*kernel, whole_function(*kernel), solver);
    for_each_launch(program.kernel.body, [&](const Stmt& launch, const Path& path) {
      KernelReport report = report_launch(launch, path, sizes);
      report.function = kernel->after.name;
      report.name = names.at(reports.size());
      for (const auto& [parameter, value] : sizes)
        report.sizes.emplace_back(parameter->name, value.as<Int>()->value);
      reports.push_back(std::move(report));
    });
  }
  return reports;
}

Occupancy occupancy(const Gpu& gpu, const KernelReport& kernel, std::optional<int> registers) {
  // The driver keeps for each block what one may not ask for.
  const std::int64_t reserved = gpu.shared_bytes - gpu.block_shared_bytes;
  const std::int64_t shared =
      std::max(rounded_up(kernel.shared_bytes + reserved, kPhaseBytes), kPhaseBytes);
  std::vector<std::pair<std::int64_t, std::string_view>> limits = {
      {gpu.threads / kernel.threads, "threads"},
      {gpu.blocks, "blocks"},
      {gpu.shared_bytes / shared, "shared memory"}};
  if (registers) {
    // Each of four schedulers has a quarter, and gives it to warps in lots of 256.
    const std::int64_t warps =
        gpu.registers / 4 / rounded_up(std::max(*registers, 1) * kWarpThreads, 256) * 4;
    limits.emplace_back(warps / (kernel.threads / kWarpThreads), "registers");
  }
  const auto [blocks, limit] =
      std::ranges::min(limits, {}, [](const auto& each) { return each.first; });
  return {blocks, static_cast<double>(blocks * kernel.threads) / gpu.threads, std::string(limit)};
}

}  // namespace lw::backends::cuda
