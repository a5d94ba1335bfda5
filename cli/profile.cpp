#include "cli/profile.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runner/entry.h"
#include "runner/profile/profile.h"
#include "tuner/measurement.h"

namespace lw::cli {
namespace {

void add_roofline(const runner::Roofline& roofline, double seconds, std::string& text, Json& data) {
  const double least = std::max(roofline.arithmetic_seconds, roofline.memory_seconds);
  const char* roof = least == roofline.memory_seconds ? "memory" : "arithmetic";
  text += fmt::format(
      "  roofline  {:7.0f} % of the {} roof: {:.3g} operations need {}, {:.3g} bytes {}\n",
      100 * least / seconds, roof, roofline.operations,
      tuner::duration(roofline.arithmetic_seconds), roofline.bytes,
      tuner::duration(roofline.memory_seconds));
  data["roofline"] = {{"fraction", least / seconds},
                      {"roof", roof},
                      {"operations", roofline.operations},
                      {"bytes", roofline.bytes},
                      {"arithmetic_seconds", roofline.arithmetic_seconds},
                      {"memory_seconds", roofline.memory_seconds}};
}

void add_loop(const runner::HotLoop& loop, std::string& text, Json& data) {
  text += fmt::format("  hot loop  {:7.0f} % of the samples: {} instructions, {} on the stack",
                      100 * loop.share, loop.assembly.size(), loop.stack_accesses);
  if (loop.cycles > 0) text += fmt::format(", {:.1f} cycles by llvm-mca", loop.cycles);
  if (!loop.bottlenecks.empty()) text += fmt::format(" ({})", fmt::join(loop.bottlenecks, ", "));
  text += '\n';
  data["hot_loops"].push_back({{"share", loop.share},
                               {"stack_accesses", loop.stack_accesses},
                               {"cycles", loop.cycles > 0 ? Json(loop.cycles) : Json()},
                               {"bottlenecks", loop.bottlenecks},
                               {"assembly", loop.assembly}});
}

}  // namespace

void add_profile(runner::Subject subject, const runner::Timed& timed, std::string& text,
                 Json& data) {
  if (runner::uses_gpu(subject))
    fail(Problem::Unsupported, "--profile is for processors; for a GPU, see 'loopwright report'");
  std::erase_if(subject.kernels,
                [&](const auto& each) { return each.before.name != timed.kernel; });
  const runner::GivenSizes sizes(timed.arguments.begin(), timed.arguments.end());
  add_roofline(runner::measure_roofline(subject, sizes, timed.scheduled.threads),
               timed.scheduled.seconds, text, data);
  data["hot_loops"] = Json::array();
  for (const runner::HotLoop& loop : runner::find_hot_loops(subject, sizes))
    add_loop(loop, text, data);
}

}  // namespace lw::cli
