#include "support/processor.h"

#include <array>
#include <cctype>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string_view>

namespace lw {
namespace {

#if defined(__x86_64__)
constexpr const char* kArchitecture = "x86_64";
#elif defined(__aarch64__)
constexpr const char* kArchitecture = "aarch64";
#elif defined(__riscv) && __riscv_xlen == 64
constexpr const char* kArchitecture = "riscv64";
#else
constexpr const char* kArchitecture = "";
#endif

/// Linux's name, then a compiler's.
constexpr std::array<std::pair<std::string_view, const char*>, 10> kSynonyms = {{
    {"pni", "sse3"},
    {"abm", "lzcnt"},
    {"bmi1", "bmi"},
    {"asimd", "neon"},
    {"asimd", "simd"},
    {"asimddp", "dotprod"},
    {"asimdhp", "fp16"},
    {"asimdfhm", "fp16fml"},
    {"asimdrdm", "rdm"},
    {"asimdrdm", "rdma"},
}};

std::string plain(std::string_view feature) {
  std::string letters;
  for (const unsigned char c : feature) {
    if (std::isalnum(c) != 0) letters += static_cast<char>(std::tolower(c));
  }
  return letters;
}

/// Splits a string such as "rv64imafdcv_zicsr_zvfh".
void add_riscv_extensions(const std::string& isa, std::set<std::string>& features) {
  std::istringstream parts(isa.substr(isa.find_first_not_of(" rv3264")));
  std::string part;
  std::getline(parts, part, '_');
  for (const char letter : part) features.emplace(1, letter);
  while (std::getline(parts, part, '_')) features.insert(plain(part));
}

std::set<std::string> reported_features() {
  std::set<std::string> features;
  std::ifstream report("/proc/cpuinfo");
  for (std::string line; features.empty() && std::getline(report, line);) {
    const std::size_t colon = line.find(':');
    if (colon == std::string::npos || line.back() == ':') continue;
    const std::string key = plain(line.substr(0, colon));
    if (key == "isa") add_riscv_extensions(line.substr(colon + 1), features);
    if (key != "flags" && key != "features") continue;
    std::istringstream words(line.substr(colon + 1));
    for (std::string word; words >> word;) features.insert(plain(word));
  }
  for (const auto& [reported, synonym] : kSynonyms) {
    if (features.contains(std::string(reported))) features.insert(synonym);
  }
  return features;
}

}  // namespace

std::vector<std::string> Processor::lacks(const std::vector<std::string>& wanted) const {
  std::vector<std::string> missing;
  for (const std::string& feature : wanted) {
    if (!features.contains(plain(feature))) missing.push_back(feature);
  }
  return missing;
}

Processor this_processor() {
  Processor processor{kArchitecture, reported_features()};
  const char* hidden = std::getenv("LOOPWRIGHT_HIDE_FEATURES");
  std::istringstream words(hidden != nullptr ? hidden : "");
  for (std::string word; words >> word;) {
    std::erase_if(processor.features,
                  [&](const std::string& feature) { return feature.starts_with(plain(word)); });
  }
  return processor;
}

}  // namespace lw
