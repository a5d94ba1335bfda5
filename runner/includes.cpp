#include "runner/includes.h"

#include <vector>

namespace lw::runner {
namespace {

constexpr std::string_view kInclude = "include";
constexpr std::string_view kBlanks = " \t";

/// Where what follows each `#include` begins.
std::vector<std::size_t> operands_in(std::string_view text) {
  std::vector<std::size_t> operands;
  for (std::size_t at = text.find('#'); at != std::string_view::npos; at = text.find('#', at + 1)) {
    const std::size_t name = text.find_first_not_of(kBlanks, at + 1);
    if (name == std::string_view::npos || !text.substr(name).starts_with(kInclude)) continue;
    const std::size_t operand = text.find_first_not_of(kBlanks, name + kInclude.size());
    if (operand != std::string_view::npos) operands.push_back(operand);
  }
  return operands;
}

}  // namespace

std::string with_pinned_includes(std::string_view text, const std::filesystem::path& folder) {
  std::string pinned;
  std::size_t copied = 0;
  for (const std::size_t quote : operands_in(text)) {
    const std::size_t end = text.find_first_of("\"\n", quote + 1);
    if (quote < copied || text[quote] != '"' || end == std::string_view::npos) continue;
    const std::filesystem::path path = folder / text.substr(quote + 1, end - quote - 1);
    std::error_code missing;
    if (!std::filesystem::is_regular_file(path, missing)) continue;
    pinned.append(text.substr(copied, quote + 1 - copied)).append(path.string());
    copied = end;
  }
  return pinned.append(text.substr(copied));
}

bool hides_includes(std::string_view text) {
  for (const std::size_t operand : operands_in(text)) {
    if (text[operand] != '"' && text[operand] != '<') return true;
  }
  return text.find("__has_include") != std::string_view::npos;
}

}  // namespace lw::runner
