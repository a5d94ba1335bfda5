#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <ctime>

#include "engine/home.h"
#include "support/diagnostic.h"
#include "tests/fuzz/campaign.h"

namespace lw::fuzz {
namespace {

constexpr const char* kUsage = R"(usage: lw_fuzz [--OPTION VALUE]...
  --target     the host by default; one that this machine cannot run needs --compile 0
  --seed       of the first kernel; a kernel's name holds its own
  --schedules  how many to compare
  --each       go on, for up to twice as long, until every primitive is accepted this often
  --compile    how many to compile and run under sanitizers
  --failures   stop after this many
  --verbose    1 prints each kernel, move and refusal
)";

std::optional<Settings> parse(const std::vector<std::string_view>& words) {
  Settings settings;
  const std::map<std::string_view, std::int64_t*> options = {
      {"--seed", &settings.seed},         {"--schedules", &settings.schedules},
      {"--each", &settings.each},         {"--compile", &settings.compile},
      {"--failures", &settings.failures}, {"--verbose", &settings.verbose}};
  for (std::size_t i = 0; i < words.size(); i += 2) {
    if (!options.contains(words[i]) || i + 1 == words.size()) return std::nullopt;
    const std::string_view number = words[i + 1];
    const auto [end, error] = std::from_chars(number.begin(), number.end(), *options.at(words[i]));
    if (error != std::errc() || end != number.end() || number.front() == '-') return std::nullopt;
  }
  return settings;
}

/// False if a primitive was accepted too seldom.
bool summarize(const Tally& tally, const Settings& settings) {
  const std::vector<std::string> seldom = seldom_accepted(tally, settings);
  for (const std::string& name : seldom)
    fmt::print("'{}' was accepted too seldom: tell tests/fuzz/moves.lua how to draw it\n", name);
  fmt::print("{:18}{:>9}{:>10}{:>9}{:>9}{:>9}\n", "move", "tried", "accepted", "steps", "seconds",
             "slowest");
  for (const auto& [name, usage] : tally.moves) {
    fmt::print("{:18}{:9}{:10}{:9}{:9.1f}{:9.2f}\n", name, usage.tried, usage.accepted, usage.steps,
               usage.seconds, usage.slowest);
  }
  fmt::print(
      "{} kernels, of which {} were refused\n"
      "{} schedules changed the program, and were compared on {} inputs in all\n"
      "{} more were refused by the final proof, of which {} were wrong\n"
      "{} were printed, and {} compiled and run\n"
      "{} failures, in {:.0f} s of processor time without the compiler's\n",
      tally.kernels, tally.unread, tally.schedules, tally.comparisons, tally.unproved,
      tally.averted, tally.printed, tally.compiled, tally.failures,
      static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  return seldom.empty();
}

}  // namespace
}  // namespace lw::fuzz

int main(int count, char** words) {
  std::vector<std::string_view> arguments(words + 1, words + count);
  std::string target = "host";
  if (const auto option = std::ranges::find(arguments, "--target"); arguments.end() - option >= 2) {
    target = option[1];
    arguments.erase(option, option + 2);
  }
  const auto settings = lw::fuzz::parse(arguments);
  if (!settings) {
    fmt::print(stderr, "{}", lw::fuzz::kUsage);
    return 2;
  }
  try {
    const lw::fuzz::Tally tally = run_campaign(*settings, lw::engine::load_target(target));
    return lw::fuzz::summarize(tally, *settings) && tally.failures == 0 ? 0 : 1;
  } catch (const lw::Failure& failure) {
    fmt::print(stderr, "{}", render(failure.diagnostic));
    return 3;
  }
}
