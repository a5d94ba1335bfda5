#include "runner/machine.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace lw::runner {
namespace {

std::string describe(const Machine& machine, const std::vector<int>& lengths) {
  Words parts;
  if (!machine.means.empty()) parts.push_back(machine.means);
  if (!lengths.empty()) parts.push_back(fmt::format("at {} bits", fmt::join(lengths, ", ")));
  const std::string details = fmt::format("{}", fmt::join(parts, " "));
  if (machine.evidence == Evidence::Launcher) return "through " + details;
  return (machine.evidence == Evidence::Hardware ? "on hardware" : "under emulation") +
         (details.empty() ? "" : " (" + details + ")");
}

}  // namespace

std::string_view name(Evidence evidence) {
  switch (evidence) {
    case Evidence::Hardware: return "hardware";
    case Evidence::Emulation: return "emulation";
    case Evidence::Launcher: break;
  }
  return "launcher";
}

std::string describe(const std::vector<Machine>& machines) {
  Words groups;
  std::vector<int> lengths;
  for (std::size_t m = 0; m < machines.size(); ++m) {
    if (machines[m].vector_bits != 0) lengths.push_back(machines[m].vector_bits);
    if (m + 1 < machines.size() && machines[m + 1].means == machines[m].means) continue;
    groups.push_back(describe(machines[m], lengths));
    lengths.clear();
  }
  return fmt::format("{}", fmt::join(groups, " and "));
}

}  // namespace lw::runner
