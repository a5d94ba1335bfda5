#include "tuner/flags.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "runner/words.h"
#include "support/diagnostic.h"

namespace lw::tuner {
namespace {

constexpr std::string_view kName = "(flags";

/// The families that can steer optimization; the rest define macros, name files and the like.
constexpr std::array<std::string_view, 4> kFamilies = {"-O", "-f", "-m", "--param="};
/// Parts of the flags in those families that loosen arithmetic or change what the source means.
constexpr std::array<std::string_view, 22> kMeaningful = {
    "-Ofast",           "fast-math",       "unsafe",      "finite-math", "associative", "recip",
    "signed-",          "-ffp-",           "approx-func", "honor-",      "denormal",    "daz-ftz",
    "precision",        "fpmath",          "-fcx-",       "-fshort-",    "-fpack-",     "-fplugin",
    "store-data-races", "strict-aliasing", "wrapv",       "openmp"};

void require_harmless(const std::string& flag) {
  const auto starts_it = [&](std::string_view family) { return flag.starts_with(family); };
  const auto is_in_it = [&](std::string_view part) { return flag.find(part) != flag.npos; };
  if (std::ranges::any_of(kFamilies, starts_it) && std::ranges::none_of(kMeaningful, is_in_it))
    return;
  throw Failure(
      {.problem = Problem::BadInput,
       .message = fmt::format("--try-flags cannot vary '{}', which could change the results", flag),
       .help = "flags that every candidate needs go after '--'"});
}

}  // namespace

FlagSpace::FlagSpace(const std::vector<std::string>& texts) {
  for (const std::string& text : texts) {
    Decision decision{fmt::format("{} {})", kName, decisions_.size() + 1), "\"\"", {"\"\""}};
    for (const std::string& alternative : split(text, '|')) {
      const runner::Words flags = runner::split_command(alternative);
      std::ranges::for_each(flags, require_harmless);
      const std::string option = fmt::format("\"{}\"", fmt::join(flags, " "));
      if (std::ranges::count(decision.options, option) == 0) decision.options.push_back(option);
    }
    decisions_.push_back(std::move(decision));
  }
}

Path FlagSpace::decide(const Choices& choices) const {
  Path path = decisions_;
  for (Decision& decision : path) {
    const auto chosen = choices.find(decision.name);
    if (chosen != choices.end() && std::ranges::count(decision.options, chosen->second) > 0)
      decision.taken = chosen->second;
  }
  return path;
}

bool is_about_flags(const std::string& name) { return name.starts_with(kName); }

std::vector<std::string> flags_in(const Path& path) {
  runner::Words flags;
  for (const Decision& decision : path) {
    if (!is_about_flags(decision.name)) continue;
    flags = runner::joined(
        {flags, runner::split_command(runner::replace_all(decision.taken, "\"", ""))});
  }
  return flags;
}

}  // namespace lw::tuner
