#include "tuner/finals.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace lw::tuner {
namespace {

/// A smaller gain than this is not worth leaving the first options for.
constexpr double kLeastGain = 1.01;

/// Those that were measured in an earlier run have no program yet.
void build_missing(Lab& lab, std::vector<Finalist>& finalists, const Settings& settings) {
  share_out(finalists.size(), settings.jobs, [&](std::size_t f, std::size_t /*lane*/) {
    Finalist& finalist = finalists[f];
    if (lab.has_program(finalist.code)) return true;
    const Answer built = lab.build(choices_of(finalist.path), {}, settings.limit);
    finalist.path = built.path;
    finalist.code = built.verdict == Verdict::Measured ? built.code : "";
    return true;
  });
  std::erase_if(finalists, [](const Finalist& finalist) { return finalist.code.empty(); });
}

/// `verify` builds with flags of its own, so it would not see what these do.
bool flags_keep_results(Lab& lab, const Finalist& finalist, std::size_t results, double limit) {
  if (flags_in(finalist.path).empty()) return true;
  Choices plain = choices_of(finalist.path);
  std::erase_if(plain, [](const auto& choice) { return is_about_flags(choice.first); });
  const Answer built = lab.build(plain, {}, limit);
  if (built.verdict != Verdict::Measured) return false;
  const Answer timed = lab.time_again(built.code, limit);
  return timed.verdict == Verdict::Measured && timed.results == results;
}

}  // namespace

std::vector<const Measurement*> leaders(const std::vector<Measurement>& measurements,
                                        std::size_t count) {
  std::vector<const Measurement*> found;
  for (const Measurement* each : ranked(measurements)) {
    if (found.size() < count && std::ranges::count(found, each->code, &Measurement::code) == 0)
      found.push_back(each);
  }
  return found;
}

std::vector<Finalist> hold_finals(Lab& lab, const std::vector<Measurement>& measurements,
                                  const Path& first, const Settings& settings, const Say& say) {
  std::vector<Finalist> finalists;
  const auto start = std::ranges::find(measurements, first, &Measurement::path);
  if (start != measurements.end() && start->is_measured())
    finalists.push_back({.path = first, .code = start->code, .is_first = true});
  for (const Measurement* each : leaders(measurements, kFinalists)) {
    if (std::ranges::count(finalists, each->code, &Finalist::code) == 0)
      finalists.push_back({each->path, each->code});
  }
  build_missing(lab, finalists, settings);

  std::vector<std::vector<Answer>> laps(finalists.size());
  for (int round = 0; round < kFinalRounds; ++round) {
    for (std::size_t f = 0; f < finalists.size(); ++f) {
      if (round == 0 || laps[f].back().verdict == Verdict::Measured)
        laps[f].push_back(lab.time_again(finalists[f].code, settings.limit));
    }
  }

  std::vector<Finalist> standing;
  for (std::size_t f = 0; f < finalists.size(); ++f) {
    Finalist& finalist = finalists[f];
    if (laps[f].back().verdict != Verdict::Measured) {
      say("warning: a finalist is dropped: " + laps[f].back().error.message);
    } else if (!flags_keep_results(lab, finalist, laps[f].back().results, settings.limit)) {
      say(fmt::format("warning: a finalist is dropped: its results change with {}",
                      fmt::join(flags_in(finalist.path), " ")));
    } else {
      std::ranges::sort(laps[f], {}, &Answer::seconds);
      finalist.seconds = laps[f].front().seconds;
      finalist.spread = laps[f][kFinalRounds / 2].seconds / finalist.seconds - 1;
      finalist.took_fast_path = laps[f].front().took_fast_path;
      standing.push_back(std::move(finalist));
    }
  }
  std::ranges::sort(standing, {}, [](const Finalist& finalist) {
    return finalist.seconds / (finalist.is_first ? kLeastGain : 1);
  });
  return standing;
}

}  // namespace lw::tuner
