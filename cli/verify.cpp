#include "runner/verify.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/subject.h"
#include "runner/driver.h"

namespace lw::cli {
namespace {

std::string sanitizers(bool has_address_sanitizer) {
  return has_address_sanitizer ? "ASan and UBSan" : "UBSan";
}

std::string as_text(const runner::Verified& report) {
  std::string text =
      fmt::format("{}: both versions agree on {} inputs ({}, {})\n  they ran {}\n", report.kernel,
                  report.inputs, report.compiler, sanitizers(report.has_address_sanitizer),
                  runner::describe(report.machines));
  const auto line = [&](std::size_t count, const std::string& what) {
    if (count != 0) text += fmt::format("  {} {}\n", count, what);
  };
  line(report.fast_path, fmt::format("inputs took the new code, and reached {} of its {} branches",
                                     report.branches_reached, report.branches));
  line(report.fallbacks, "inputs also ran without a GPU, and with too little of its memory");
  line(report.overlapping, "inputs had overlapping arrays");
  line(report.skipped,
       "more were skipped, as undefined in the original, too large or too close to call");
  line(report.elements.exact, "results were compared exactly");
  line(report.elements.bounded,
       fmt::format(
           "results lay within 2 n u sum|terms| of a long double run (at worst {:.0f}% of that)",
           100 * report.elements.worst_share));
  line(report.elements.unjudged, "results differed where no error bound is known");
  if (report.fallbacks != 0) {
    text += report.passed_nvcc
                ? "  the emulation found no race, and nvcc compiles the file\n"
                : "  the emulation found no race; there is no nvcc to compile the file\n";
  }
  return text;
}

Json as_json(const runner::Verified& report) {
  return {{"name", report.kernel},
          {"compiler", report.compiler},
          {"machines", to_json(report.machines)},
          {"inputs", report.inputs},
          {"fast_path", report.fast_path},
          {"fallbacks", report.fallbacks},
          {"nvcc", report.passed_nvcc},
          {"overlapping", report.overlapping},
          {"skipped", report.skipped},
          {"branches", report.branches},
          {"branches_reached", report.branches_reached},
          {"exact_results", report.elements.exact},
          {"bounded_results", report.elements.bounded},
          {"unjudged_results", report.elements.unjudged},
          {"worst_share_of_bound", report.elements.worst_share}};
}

/// Adds to `data`, and gives the text.
std::string verify_with_driver(const runner::Subject& subject, Json& data) {
  const runner::Driven report = runner::verify_with_driver(subject);
  std::vector<std::string> names;
  for (const runner::KernelPair& kernel : subject.kernels) {
    names.push_back(kernel.before.name);
    data["kernels"].push_back({{"name", kernel.before.name},
                               {"target", subject.target->label()},
                               {"compiler", report.compiler},
                               {"machines", to_json(report.machines)}});
  }
  data["output_bytes"] = report.output_bytes;
  return fmt::format(
      "{}: the driver prints the same {} bytes with both versions ({}, {})\n  they ran {}\n",
      fmt::join(names, ", "), report.output_bytes, report.compiler,
      sanitizers(report.has_address_sanitizer), runner::describe(report.machines));
}

}  // namespace

void verify(const Options& options) {
  const std::vector<runner::Subject> subjects = make_subjects(options);
  std::string text;
  runner::gpu::Folder folder;
  Json data = {{"kernels", Json::array()}};
  for (const runner::Subject& subject : subjects) {
    if (subjects.size() > 1) text += fmt::format("for {}:\n", subject.target->label());
    if (!subject.drivers.empty()) {
      text += verify_with_driver(subject, data);
      continue;
    }
    for (const runner::Verified& report :
         runner::verify(subject, options.export_folder.empty() ? nullptr : &folder)) {
      text += as_text(report);
      data["kernels"].emplace_back(as_json(report))["target"] = subject.target->label();
    }
  }
  if (!folder.empty()) export_folder(options, folder, text, data);
  print_result(options, text, data);
}

}  // namespace lw::cli
