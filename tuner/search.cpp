#include "tuner/search.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace lw::tuner {
namespace {

struct Explorer {
  const char* name;
  std::vector<Path> (*explore)(const Terrain&);
};
constexpr std::array<Explorer, 3> kExplorers = {
    {{"evolution", evolve}, {"annealing", anneal}, {"random", sample}}};

/// Every second of so many candidates is a plain draw. A model that has seen only the first
/// options' neighbours would keep the search there.
constexpr std::size_t kOpening = 12;
constexpr double kMemory = 0.95;
constexpr double kCuriosity = 0.25;
constexpr std::size_t kDrawsForEach = 20;

/// Mostly for gains, or an explorer would be paid for pacing a plateau.
double reward_of(const Measurement& measurement, const std::vector<Measurement>& earlier) {
  constexpr double kLeastGain = 1.01;
  constexpr double kForATie = 0.25;
  if (!measurement.is_measured()) return 0;
  const std::vector<const Measurement*> best = ranked(earlier);
  const double gain = best.empty() ? HUGE_VAL : best.front()->seconds / measurement.seconds;
  return gain > kLeastGain ? 1 : kForATie * std::pow(std::min(gain, 1.0), 4);
}

}  // namespace

Search::Search(bool is_guided, std::uint32_t seed) : is_guided_(is_guided), dice_(seed) {
  if (is_guided) BoostedTrees::require_library();
}

/// Discounted UCB.
std::size_t Search::pull_arm() {
  double total = 0;
  for (const Arm& arm : arms_) total += arm.pulls;
  const auto best = std::ranges::max_element(arms_, {}, [&](const Arm& arm) {
    if (arm.pulls == 0) return HUGE_VAL;
    return arm.reward / arm.pulls + kCuriosity * std::sqrt(std::log(1 + total) / arm.pulls);
  });
  for (Arm& arm : arms_) arm = {arm.pulls * kMemory, arm.reward * kMemory};
  ++best->pulls;
  return static_cast<std::size_t>(best - arms_.begin());
}

std::vector<Proposal> Search::propose(std::size_t count) {
  std::vector<Proposal> proposals;
  std::set<Choices> taken;
  const auto offer = [&](Choices choices, std::string proposer) {
    const Space::Walk walk = space_.follow(choices);
    if (walk.is_tried || !taken.insert(choices_of(walk.path)).second) return false;
    proposals.push_back({std::move(choices), std::move(proposer)});
    return true;
  };
  for (; proposals.size() < count && !suggestions_.empty(); suggestions_.pop_front())
    offer(suggestions_.front().choices, suggestions_.front().proposer);

  const bool can_learn = is_guided_ && !ranked(measurements_).empty() && !space_.is_exhausted();
  for (std::size_t turn = proposals.size(); can_learn && turn < count; ++turn) {
    const std::size_t number = measurements_.size() + turn;
    if (number < kOpening && number % 2 == 1) continue;
    const Model model(measurements_, dice_.next());
    const Explorer& explorer = kExplorers[pull_arm()];
    const std::vector<Path> found = explorer.explore({space_, measurements_, model, dice_});
    std::vector<float> scores = model.promise(found);
    for (std::size_t left = found.size(); left > 0; --left) {
      const auto best = std::ranges::max_element(scores);
      if (offer(choices_of(found[static_cast<std::size_t>(best - scores.begin())]), explorer.name))
        break;
      *best = -HUGE_VALF;
    }
  }
  for (std::size_t draw = 0; proposals.size() < count && draw < count * kDrawsForEach; ++draw)
    offer(choices_of(random_path(space_, dice_)), "draw");
  return proposals;
}

void Search::record(Measurement measurement) {
  const auto is_repeated = [&](const Measurement& earlier) {
    return !earlier.code.empty() && earlier.code == measurement.code;
  };
  for (std::size_t e = 0; e < kExplorers.size(); ++e) {
    const bool is_owed = measurement.proposer == kExplorers[e].name && arms_[e].pulls > 0;
    if (is_owed && std::ranges::none_of(measurements_, is_repeated))
      arms_[e].reward += reward_of(measurement, measurements_);
  }
  space_.learn(measurement.path, !measurement.code.empty());
  measurements_.push_back(std::move(measurement));
}

}  // namespace lw::tuner
