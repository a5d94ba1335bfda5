#include "runner/verify.h"

#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/subject.h"

namespace lw::cli {
namespace {

std::string as_text(const runner::Verified& report) {
  std::string text = fmt::format("{}: both versions agree on {} inputs ({}, ASan and UBSan)\n",
                                 report.kernel, report.inputs, report.compiler);
  const auto line = [&](std::size_t count, const std::string& what) {
    if (count != 0) text += fmt::format("  {} {}\n", count, what);
  };
  line(report.fast_path, fmt::format("inputs took the new code, and reached {} of its {} branches",
                                     report.branches_reached, report.branches));
  line(report.overlapping, "inputs had overlapping arrays");
  line(report.skipped,
       "more were skipped, as undefined in the original, too large or too close to call");
  line(report.elements.exact, "results were compared exactly");
  line(report.elements.bounded,
       fmt::format(
           "results lay within 2 n u sum|terms| of a long double run (at worst {:.0f}% of that)",
           100 * report.elements.worst_share));
  line(report.elements.unjudged, "results differed where no error bound is known");
  return text;
}

Json as_json(const runner::Verified& report) {
  return {{"name", report.kernel},
          {"compiler", report.compiler},
          {"inputs", report.inputs},
          {"fast_path", report.fast_path},
          {"overlapping", report.overlapping},
          {"skipped", report.skipped},
          {"branches", report.branches},
          {"branches_reached", report.branches_reached},
          {"exact_results", report.elements.exact},
          {"bounded_results", report.elements.bounded},
          {"unjudged_results", report.elements.unjudged},
          {"worst_share_of_bound", report.elements.worst_share}};
}

}  // namespace

void verify(const Options& options) {
  std::string text;
  Json kernels = Json::array();
  for (const runner::Verified& report : runner::verify(make_subject(options.job))) {
    text += as_text(report);
    kernels.push_back(as_json(report));
  }
  print_result(options, text, {{"kernels", kernels}});
}

}  // namespace lw::cli
