#include "runner/gpu/reports.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace lw::runner::gpu {

std::optional<Report> find_report(const std::string& log, const std::string& path,
                                  const std::string& text) {
  constexpr std::string_view kLead = "EMULATION ERROR: ";
  const std::size_t start = log.find(kLead);
  if (start == std::string::npos) return std::nullopt;
  Words source;
  std::istringstream code(text);
  for (std::string line; std::getline(code, line);)
    source.push_back(line.substr(std::min(line.find_first_not_of(" \t"), line.size())));

  Report report;
  std::istringstream lines(log.substr(start + kLead.size()));
  std::getline(lines, report.what);
  const std::string place = fmt::format(" at {}:", path.substr(path.rfind('/') + 1));
  for (std::string line; std::getline(lines, line) && line.starts_with("  ");) {
    report.details.push_back(line.substr(2));
    const std::size_t at = line.find(place);
    const std::size_t number =
        at == std::string::npos ? 0 : std::strtoul(&line[at + place.size()], nullptr, 10);
    if (number >= 1 && number <= source.size())
      report.details.push_back(fmt::format("{:>6} | {}", number, source[number - 1]));
  }
  return report;
}

}  // namespace lw::runner::gpu
