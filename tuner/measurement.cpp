#include "tuner/measurement.h"

#include <fmt/core.h>

#include <algorithm>

namespace lw::tuner {

Choices choices_of(const Path& path) {
  Choices choices;
  for (const Decision& decision : path) choices[decision.name] = decision.taken;
  return choices;
}

std::string_view name(Verdict verdict) {
  switch (verdict) {
    case Verdict::Measured: return "measured";
    case Verdict::Refused: return "refused";
    case Verdict::Failed: return "failed";
    case Verdict::TimedOut: break;
  }
  return "timed-out";
}

std::vector<const Measurement*> ranked(const std::vector<Measurement>& measurements) {
  std::vector<const Measurement*> measured;
  for (const Measurement& each : measurements) {
    if (each.is_measured()) measured.push_back(&each);
  }
  std::ranges::sort(measured, {},
                    [](const Measurement* each) { return std::pair(each->seconds, each); });
  return measured;
}

std::string duration(double seconds) {
  std::string_view unit = "s";
  for (const std::string_view smaller : {"ms", "us", "ns"}) {
    if (seconds >= 1) break;
    seconds *= 1000;
    unit = smaller;
  }
  return fmt::format("{:.{}f} {}", seconds, seconds < 10 ? 2 : 1, unit);
}

std::string digest(std::string_view text) {
  std::uint64_t hash = 0xCBF29CE484222325;  // FNV-1a
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return fmt::format("{:016x}", hash);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

}  // namespace lw::tuner
